#include "cluster/placement_store.h"

#include "base/log.h"
#include "objects/numa/placements.h"
#include "syntax/json.h"
#include "syntax/printer.h"

namespace sublet::agent {
namespace {

constexpr const char* kPlacements = "placements";

Result<numa::Placements> load_placements(ObjectStore& store, const std::string& path) {
  ASSIGN_OR_RETURN(const auto objects, store.load());
  numa::Placements placements;
  for (const auto& [key, json] : objects) {
    const auto document = parse_json(json.value_or(""));
    Faults faults;
    if (document) placements[key.second] = read_placement(Field(*document, path, faults));
    if (document && faults.count() == 0) continue;
    placements.erase(key.second);
    log::error("{}: the placement of the pod {} cannot be read, so it is placed anew", path, key.second);
  }
  return placements;
}

}  // namespace

PlacementStore::PlacementStore(StateWorker& state_worker, kube::Events& events)
    : state_worker_(state_worker), events_(events) {
  state_worker_.also_repair([this] {
    if (store_) std::ignore = store_->repair();  // The next change says why it cannot be written.
  });
}

numa::Placements PlacementStore::recall(const StateDir& state) {
  store_path_ = state.path() + "/numa.db";
  if (::access(store_path_.c_str(), F_OK) != 0) return {};
  auto opened = ObjectStore::open(store_path_);
  const auto placements = opened ? load_placements(*opened, store_path_) : std::unexpected(opened.error());
  if (!placements)
    log::error("{}; pods are placed anew, and until it is removed at every start", placements.error().message);
  if (placements) store_ = std::move(*opened);
  return stored_ = placements.value_or(numa::Placements{});
}

void PlacementStore::announce(const std::string& uid, const numa::Placement& placement) {
  const auto before = stored_.find(uid);
  if (!placement.refusal || (before != stored_.end() && before->second.refusal == placement.refusal)) return;
  events_.record({"Pod", placement.pod, uid, true, "NUMAUnpinned", "Place", placement.refusal->reason});
}

void PlacementStore::store(const numa::Placements& placements) {
  if (placements == stored_ && unstored_.empty()) return;
  std::set<std::string> changed = std::exchange(unstored_, {});
  for (const auto& [uid, placement] : stored_) {
    if (!placements.contains(uid)) changed.insert(uid);
  }
  for (const auto& [uid, placement] : placements) {
    if (!stored_.contains(uid) || stored_.at(uid) != placement) changed.insert(uid);
    announce(uid, placement);
  }
  stored_ = placements;
  ObjectStore::Objects changes;
  for (const std::string& uid : changed) {
    auto& json = changes[{kPlacements, uid}];
    if (placements.contains(uid)) json = to_json_line(placement_document(placements.at(uid)));
  }
  const auto change = [this, changes = std::move(changes)](StateStore&) -> Result<> {
    if (!store_) {
      ASSIGN_OR_RETURN(store_, ObjectStore::open(store_path_));
    }
    return store_->change(changes);
  };
  state_worker_.post(change, [this, changed](const Result<>& stored) {
    if (!stored && !std::exchange(fails_, true)) log::error("{}", stored.error().message);
    if (!stored) unstored_.insert(changed.begin(), changed.end());
    fails_ = !stored;
  });
}

}  // namespace sublet::agent
