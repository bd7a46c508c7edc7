#include <algorithm>

#include "objects/selector_reader.h"
#include "policy/foreign/parts.h"
#include "policy/foreign/policy_writer.h"

namespace sublet {
namespace {

void read_scope(const Settings& spec, AdminQos& read) {
  using Int32 = std::numeric_limits<std::int32_t>;
  read.nodes = spec["nodeLabelSelector"].parsed(parse_selector).value_or(Selector{});
  read.priority = spec.integer("priority", Int32::min(), Int32::max()).value_or(0);

  const Settings ephemeral = spec.part("ephemeralSelector");
  for (const Field& item : ephemeral["nodeNames"].items()) {
    read.node_names.push_back(item.required("worker-1").parsed(parse_object_name).value_or(""));
  }
  ephemeral.decline({"lastDuration"}, "the settings last until the object is deleted");
  if (read.node_names.empty()) return;
  std::ignore = ephemeral["lastDuration"].required("lastDuration: 1h");
  if (!read.nodes.requirements.empty()) spec["nodeLabelSelector"].fault("ephemeralSelector names nodes too; keep one");
}

// Gives the entry, or `map` if it has none. It keeps its place in the file.
Tree& rename(Tree& map, std::string_view old_name, std::string_view name) {
  const auto found = std::ranges::find(map.children, old_name, &Tree::key);
  if (found == map.children.end()) return map;
  found->key = name;
  return *found;
}

}  // namespace

ForeignPart read_eviction_configuration(Tree object, std::string_view file) {
  if (object["spec"]["config"]["evictionPluginsConfig"].kind == Tree::Kind::map) {
    Tree& plugins = rename(object.at("spec").at("config"), "evictionPluginsConfig", "evictionConfig");
    rename(plugins, "reclaimedResourcesEvictionPluginConfig", "reclaimedResourcesEvictionConfig");
    Tree& memory = rename(plugins, "memoryEvictionPluginConfig", "memoryPressureEvictionConfig");
    rename(memory, "enableNumaLevelDetection", "enableNumaLevelEviction");
    rename(memory, "enableSystemLevelDetection", "enableSystemLevelEviction");
    rename(memory, "enableRssOveruseDetection", "enableRSSOveruseEviction");
  }
  return read_admin_qos(object, file, kEvictionConfiguration);
}

ForeignPart read_admin_qos(const Tree& object, std::string_view file, std::string_view kind) {
  Faults faults;
  ReadLog read_log;
  const Field root(object, file, faults);
  AdminQos read{root["metadata"]["namespace"].parsed(parse_object_name).value_or("default"),
                root["metadata"]["name"].required("name: default").parsed(parse_object_name).value_or("")};
  read.kind = kind;
  const Settings spec(root["spec"], fmt::format("{} spec", kind), read_log);
  read_scope(spec, read);
  if (spec["paused"].boolean() == true) spec.decline({"paused"}, "the settings apply to all their nodes at once");
  spec.decline({"updateStrategy"}, "the settings apply to all their nodes at once");
  std::ignore = spec["revisionHistoryLimit"];  // The API server fills it in, and it says nothing of a node.
  const bool knows_its_nodes = faults.result().has_value();
  read.spec = admin_qos_spec({spec["config"], "config", read_log});
  ForeignPart part = part_of({fmt::format("{} {}/{}", kind, read.space, read.name), read, read_log.notes()}, faults);
  if (!part.settings && knows_its_nodes) {
    read.spec = harmless_admin_qos_spec();
    part.stand_in = std::make_shared<const ForeignSettings>(ForeignSettings{part.name, std::move(read)});
  }
  return part;
}

Translation translate_katalyst(ForeignParts parts) {
  Translation translation;
  std::vector<const AdminQos*> ranked;
  std::map<std::string_view, int> namesakes;
  for (const ForeignSettings* part : parts) {
    const auto* read = std::get_if<AdminQos>(&part->content);
    if (read == nullptr) continue;
    if (read->kind == kEvictionConfiguration) {
      // The parts are sorted by name, so any AdminQoSConfiguration has come first.
      const bool is_replaced = !ranked.empty() && ranked.front()->kind != kEvictionConfiguration;
      translation.notes.push_back(fmt::format("{} {} AdminQoSConfiguration, which replaced its kind", part->name,
                                              is_replaced ? "has no effect beside an" : "is read as an"));
      if (is_replaced) continue;
    }
    ranked.push_back(read);
    ++namesakes[read->name];
    std::ranges::copy(part->notes, std::back_inserter(translation.notes));
  }
  std::ranges::stable_sort(ranked, std::greater{}, &AdminQos::priority);

  std::int64_t next_by_name = kNamedNodePriority;
  std::int64_t next_by_label = kSelectorPriority;
  const AdminQos* global = nullptr;
  for (const AdminQos* read : ranked) {
    const std::string origin = fmt::format("{} {}/{}", read->kind, read->space, read->name);
    PolicyHead head{fmt::format("katalyst-{}{}", read->name, namesakes[read->name] > 1 ? "." + read->space : ""),
                    kClusterPriority, read->nodes, read->node_names};
    if (!read->node_names.empty()) {
      head.priority = std::max(next_by_name--, kSelectorPriority + 1);
    } else if (!read->nodes.requirements.empty()) {
      head.priority = std::max(next_by_label--, kClusterPriority + 1);
    } else if (global == nullptr) {
      global = read;
    } else {
      translation.notes.push_back(
          fmt::format("{} has no effect: {}/{} is already for all nodes", origin, global->space, global->name));
      continue;
    }
    translation.policies.push_back({origin, policy_document(head, read->spec)});
  }
  return translation;
}

}  // namespace sublet
