#include "controller/usage/usage_store.h"

#include <algorithm>

#include "syntax/printer.h"

namespace sublet::controller {
namespace {

constexpr int kWritesAtOnce = 4;  // And so in a second.
constexpr std::size_t kMostDeletedNamespaces = 2000;

std::string collection_in(const std::string& space) {
  return fmt::format("/apis/sublet.io/v1alpha1/namespaces/{}/batchusages", space);
}

}  // namespace

void UsageStore::load(Callback loaded) {
  if (Clock::now() < load_after_) return;
  unload();
  load_after_ = Instant::max();
  guard_.emplace();
  lister_.emplace(client_, kube::Collection{kUsagePath, kUsageResource});
  lister_->list(std::bind_front(&UsageStore::take, this),
                [this, loaded = std::move(loaded)](const kube::Lister::Outcome& listed) {
                  problem_ = listed ? std::nullopt : std::optional(explain(listed.error(), "list", kUsageResource));
                  load_after_ = Clock::now() + 5s;
                  is_loaded_ = listed.has_value();
                  if (is_loaded_) loaded();
                });
}

void UsageStore::unload() {
  guard_.reset();
  lister_.reset();
  entries_.clear();
  unwritten_.clear();
  in_flight_ = 0;
  is_loaded_ = false;
  if (load_after_ == Instant::max()) load_after_ = {};
}

// A leader that died while it was moving one has left two.
void UsageStore::take(const Tree& object) {
  const std::string& space = object["metadata"]["name"].text;
  const std::string& place = object["metadata"]["namespace"].text;
  if (place != space && place != own_namespace_) return;
  const Tree& status = object["status"];
  Entry entry{{UsageHistory(status["periods"]), read_figures(status["total"]), read_figures(status["reported"]),
               parse_rfc3339(status["updated"].text).value_or(0), status["present"]},
              place,
              object["metadata"]["resourceVersion"].text};
  const auto [known, is_new] = entries_.try_emplace(space, entry);
  if (is_new) return;
  if (entry.record.updated > known->second.record.updated) std::swap(entry, known->second);
  remove(space, entry.place);
}

const UsageRecord* UsageStore::find(const std::string& space) const {
  return entries_.contains(space) ? &entries_.at(space).record : nullptr;
}

UsageRecord& UsageStore::change(const std::string& space) {
  unwritten_.insert(space);
  return entries_[space].record;
}

void UsageStore::each(const std::function<void(const std::string&, const UsageRecord&)>& visit) const {
  for (const auto& [space, entry] : entries_) visit(space, entry.record);
}

void UsageStore::age(UnixSeconds date) {
  std::vector<std::pair<UnixSeconds, std::string>> deleted;
  std::vector<std::string> expired;
  for (auto& [space, entry] : entries_) {
    if (entry.record.history.age(date) || entry.place != place_for(space)) unwritten_.insert(space);
    if (!has_namespace_(space)) deleted.emplace_back(entry.record.updated, space);
    if (entry.record.history.is_empty() && date - entry.record.updated > UsageHistory::kKeptFor)
      expired.push_back(space);
  }
  std::ranges::sort(deleted, std::greater());
  for (std::size_t rank = kMostDeletedNamespaces; rank < deleted.size(); ++rank)
    expired.push_back(deleted[rank].second);
  for (const std::string& space : expired) {
    if (const auto gone = entries_.extract(space)) remove(space, gone.mapped().place);
    unwritten_.erase(space);
  }
}

void UsageStore::write_some() {
  if (in_flight_ > 0) return;
  while (!unwritten_.empty() && in_flight_ < kWritesAtOnce) write(unwritten_.extract(unwritten_.begin()).value());
}

// With the version, so that of two leaders only one adds anything.
void UsageStore::write(const std::string& space) {
  const Entry& entry = entries_.at(space);
  const UsageRecord& record = entry.record;
  const std::string place = place_for(space);
  const bool is_there = entry.place == place;
  Tree metadata = Tree::map({{"name", space}, {"namespace", place}});
  if (is_there) metadata.add("resourceVersion", entry.version);
  const Tree status = Tree::map({{"updated", to_rfc3339(record.updated * 1000)},
                                 {"present", record.present},
                                 {"total", to_tree(record.total)},
                                 {"reported", to_tree(record.reported)},
                                 {"periods", record.history.stored()}});
  ++in_flight_;
  client_.send({.method = is_there ? "PUT" : "POST",
                .path = collection_in(place) + (is_there ? '/' + space : ""),
                .body = to_json_line(object_of("sublet.io/v1alpha1", "BatchUsage", metadata, "status", status))},
               guard_->wrap(std::bind_front(&UsageStore::conclude, this, space, place)));
}

// One that fails is due again with its next change, or when age() finds it out of place.
void UsageStore::conclude(const std::string& space, const std::string& place, const kube::Reply& reply) {
  --in_flight_;
  if (reply.status == 409) return unload();
  if (!entries_.contains(space)) return;
  Entry& entry = entries_.at(space);
  const bool is_being_deleted = reply.status == 404 || reply.body.contains("NamespaceTerminating");
  problem_ = reply.ok() || is_being_deleted ? std::nullopt : std::optional(explain(reply, "write", kUsageResource));
  if (reply.ok()) {
    if (const std::string before = std::exchange(entry.place, place); before != place) remove(space, before);
    entry.version = parse_json(reply.body, {"", {{"metadata"}}}).value_or(Tree())["metadata"]["resourceVersion"].text;
  } else if (is_being_deleted) {
    if (entry.place == place) entry.place.clear();
  } else if (reply.status == 0 || reply.status == 429 || reply.status >= 500) {
    unwritten_.insert(space);
  }
}

void UsageStore::remove(const std::string& space, const std::string& place) {
  if (!place.empty())
    client_.send({.method = "DELETE", .path = collection_in(place) + '/' + space}, [](const auto&) {});
}

}  // namespace sublet::controller
