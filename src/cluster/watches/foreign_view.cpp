#include "cluster/watches/foreign_view.h"

#include <unistd.h>

#include <algorithm>

#include "base/log.h"
#include "base/text.h"
#include "syntax/printer.h"

namespace sublet::agent {
namespace {

constexpr const char* kConfigMap = "ConfigMap";
constexpr const char* kNodeSlo = "NodeSLO";
constexpr const char* kAdminQos = "AdminQoSConfiguration";
constexpr const char* kNodeResource = "CustomNodeResource";

// In the store, a part's row holds its whole object as it was when that part was last good. These rows hold nothing.
constexpr const char* kAnswered = "answered";   // For each kind that the server has answered for.
constexpr const char* kForeignAgent = "rival";  // For each product whose agent runs.
constexpr const char* kNothing = "{}";

}  // namespace

ForeignView::ForeignView(EventLoop& loop, StateWorker& state_worker, const AgentOptions& options, Handlers handlers)
    : loop_(loop),
      options_(options),
      handlers_(std::move(handlers)),
      foreign_agents_(loop, options,
                      {handlers_.knows_the_pods,
                       [this](Product product) {
                         const auto row =
                             foreign_agents_.runs(product) ? std::optional<std::string>(kNothing) : std::nullopt;
                         store_.set({kForeignAgent, std::string(name_of(product))}, row);
                         translate();
                       }}),
      store_(loop, state_worker, [] { return true; }) {}

void ForeignView::start(kube::Client& client, const StateDir& state) {
  const std::string own = "metadata.name=" + options_.node_name;
  if (options_.reads.contains(Product::koordinator)) {
    watch(client, kConfigMap,
          {fmt::format("/api/v1/namespaces/{}/configmaps", options_.koordinator_namespace), "configmaps",
           fmt::format("metadata.name={}", kSloConfigMap), slo_config_map_mask()});
    watch(client, kNodeSlo,
          {"/apis/slo.koordinator.sh/v1alpha1/nodeslos", "nodeslos.slo.koordinator.sh", own, node_slo_mask()});
  }
  if (options_.reads.contains(Product::katalyst)) {
    watch(client, kAdminQos,
          {"/apis/config.katalyst.kubewharf.io/v1alpha1/adminqosconfigurations",
           "adminqosconfigurations.config.katalyst.kubewharf.io", "", admin_qos_mask()});
    watch(client, kNodeResource,
          {"/apis/node.katalyst.kubewharf.io/v1alpha1/customnoderesources",
           "customnoderesources.node.katalyst.kubewharf.io", own, custom_node_resource_mask()});
  }

  const std::string path = state.path() + "/foreign.db";
  if (sources_.empty() && ::access(path.c_str(), F_OK) != 0) return;
  if (const Result<> recalled = store_.recall(path, std::bind_front(&ForeignView::recall, this)); !recalled) {
    log::warning("{}; until that file is removed, a restart needs the API server", recalled.error().message);
    for (auto& [kind, source] : sources_) source.recalled = false;
  }
  translate();
}

void ForeignView::watch(kube::Client& client, const std::string& kind, kube::Collection collection) {
  kube::WatchHandlers handlers{
      .changed = [=, this](const Tree& object) { kind == kNodeResource ? take_report(object) : take(kind, object); },
      .deleted =
          [=, this](const Tree& object) {
            drop_if(kind, [&](const auto&, const Part& part) { return part.uid == object["metadata"]["uid"].text; });
          },
      .listed =
          [=, this](const std::set<std::string>& uids) {
            drop_if(kind, [&](const auto&, const Part& part) { return !uids.contains(part.uid); });
            note_answer(kind);
          },
      .health_changed = handlers_.health_changed,
  };
  if (kind != kConfigMap) handlers.not_served = [=, this] { note_answer(kind); };
  sources_[kind].watch = std::make_unique<kube::Watch>(loop_, client, std::move(collection), std::move(handlers));
}

void ForeignView::recall(const ObjectStore::Key& key, const Tree& object) {
  const auto& [kind, name] = key;
  if (kind == kAnswered && sources_.contains(name)) {
    sources_[name].recalled = true;
    return;
  }
  for (const Product product : options_.reads) {
    if (kind == kForeignAgent && name == name_of(product)) return foreign_agents_.recall(product);
  }
  for (const auto& [part, settings, stand_in] : read_foreign(sources_.contains(kind) ? kind : "", object, kind)) {
    if (part != name || !settings) continue;
    parts_[key] = {object["metadata"]["uid"].text, *settings};
    return;
  }
  store_.set(key, std::nullopt);  // No longer read, and so stale by the time that it is again.
}

void ForeignView::take(const std::string& kind, const Tree& object) {
  const Tree& metadata = object["metadata"];
  const std::string& space = metadata["namespace"].text;
  const std::string file = fmt::format("{} {}{}{}", kind, space, space.empty() ? "" : "/", metadata["name"].text);
  std::set<std::string> names;
  for (const auto& [name, settings, stand_in] : read_foreign(kind, object, file)) {
    names.insert(name);
    Part& part = parts_[{kind, name}];
    part.uid = metadata["uid"].text;
    if (settings) {
      part = {part.uid, *settings};
      store_.set({kind, name}, to_json_line(object));
    } else {
      part.stand_in = stand_in;
      refuse(part, settings.error());
    }
  }
  drop_if(kind, [&](const std::string& name, const Part& part) {
    return part.uid == metadata["uid"].text && !names.contains(name);
  });
}

// It is not stored: it counts only in a dry run.
void ForeignView::take_report(const Tree& object) {
  Faults faults;
  const Resources reported = read_custom_node_resource({object, kNodeResource, faults});
  const Result<> checked = faults.result();
  Part& part = parts_[{kNodeResource, ""}];
  part.uid = object["metadata"]["uid"].text;
  if (checked) {
    part.error.clear();
    reported_ = reported;
  } else {
    refuse(part, checked.error());
  }
  handlers_.changed();
}

void ForeignView::refuse(Part& part, const Error& error) {
  const std::string line(first_line(error.message));
  if (std::exchange(part.error, line) == line) return;
  log::error("refusing {}{}", line, part.last_good ? "; its last good version stays" : "");
}

void ForeignView::drop_if(const std::string& kind,
                          const std::function<bool(const std::string& name, const Part&)>& has_gone) {
  std::erase_if(parts_, [&](const auto& each) {
    const auto& [key, part] = each;
    if (key.first != kind || !has_gone(key.second, part)) return false;
    store_.set(key, std::nullopt);
    return true;
  });
  translate();
}

void ForeignView::note_answer(const std::string& kind) {
  if (std::exchange(sources_[kind].answered, true)) return;
  store_.set({kAnswered, kind}, kNothing);
  handlers_.changed();
}

void ForeignView::take_node(const Tree& object) {
  if (!options_.reads.contains(Product::koordinator)) return;
  const Tree& metadata = object["metadata"];
  std::string marks = to_json_line(metadata["labels"]) + to_json_line(metadata["annotations"]);
  if (std::exchange(node_marks_, marks) == marks) return;
  node_parts_ = read_foreign("Node", object, "Node " + options_.node_name);
  translate();
}

void ForeignView::translate() {
  const bool has_config_map = std::ranges::any_of(
      parts_, [](const auto& each) { return each.first.first == kConfigMap && each.second.last_good; });
  // After a migration nobody keeps the NodeSLO up with the ConfigMap.
  const bool slo_is_stale = has_config_map && !foreign_agents_.runs(Product::koordinator);
  std::vector<Foreign> good;
  bool has_stale = false;
  for (const auto& [key, part] : parts_) {
    const bool is_stale = key.first == kNodeSlo && slo_is_stale;
    has_stale = has_stale || is_stale;
    const Foreign& settings = part.last_good ? part.last_good : part.stand_in;
    if (settings && !is_stale) good.push_back(settings);
  }
  for (const ForeignPart& part : node_parts_) {
    if (part.settings) good.push_back(*part.settings);
  }
  translation_ = sublet::translate(good);
  if (has_stale) translation_.notes.emplace_back("NodeSLO has no effect: without koordlet, only the ConfigMap counts");
  handlers_.changed();
}

bool ForeignView::is_whole(bool trusts_recall) const {
  return std::ranges::all_of(
      sources_, [&](const auto& each) { return each.second.answered || (trusts_recall && each.second.recalled); });
}

std::vector<std::string> ForeignView::problems() const {
  std::vector<std::string> problems;
  for (const auto& [kind, source] : sources_) {
    if (source.watch->problem()) problems.push_back(*source.watch->problem());
  }
  return problems;
}

std::vector<std::string> ForeignView::errors() const {
  std::vector<std::string> errors;
  for (const auto& [key, part] : parts_) {
    if (!part.error.empty()) errors.push_back(part.error);
  }
  return errors;
}

std::vector<Skip> ForeignView::skips() const {
  std::vector<Skip> skips = foreign_agents_.skips();
  for (const std::string& note : translation_.notes) skips.push_back({.reason = note});
  return skips;
}

std::optional<Resources> ForeignView::reported() const {
  if (!foreign_agents_.runs(Product::katalyst) || !parts_.contains({kNodeResource, ""})) return std::nullopt;
  return reported_;
}

}  // namespace sublet::agent
