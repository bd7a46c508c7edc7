#include "agent/node/numa_keeper.h"

#include <algorithm>

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "formats/json.h"
#include "formats/numa/placements.h"
#include "formats/printer.h"
#include "kernel/numa_nodes.h"

namespace sublet::agent {
namespace {

constexpr Duration kBetweenMachineReads = 1min;
constexpr Bytes kLargestCheckpoint = 4_MiB;
constexpr const char* kPlacements = "placements";

Result<numa::Placements> load_placements(ObjectStore& store, const std::string& path) {
  const auto objects = store.load();
  RETURN_IF_FAILED(objects);
  numa::Placements placements;
  for (const auto& [key, json] : *objects) {
    const auto document = formats::parse_json(json.value_or(""));
    formats::Faults faults;
    if (document) placements[key.second] = read_placement(formats::Field(*document, path, faults));
    if (document && faults.count() == 0) continue;
    placements.erase(key.second);
    log::error("{}: the placement of the pod {} cannot be read, so it is placed anew", path, key.second);
  }
  return placements;
}

}  // namespace

NumaKeeper::NumaKeeper(Clerk& clerk, kube::Events& events, std::optional<std::string> kubelet_dir)
    : clerk_(clerk), events_(events), kubelet_dir_(std::move(kubelet_dir)) {
  clerk_.also_mend([this] {
    if (store_) std::ignore = store_->mend();  // The next change says why it cannot be written.
  });
}

numa::Placements NumaKeeper::recall(const StateDir& state) {
  store_path_ = state.path() + "/numa.db";
  if (::access(store_path_.c_str(), F_OK) != 0) return {};
  auto opened = ObjectStore::open(store_path_);
  const auto placements = opened ? load_placements(*opened, store_path_) : std::unexpected(opened.error());
  if (!placements)
    log::error("{}; pods are placed anew, and until it is removed at every start", placements.error().message);
  if (placements) store_ = std::move(*opened);
  return stored_ = placements.value_or(numa::Placements{});
}

std::optional<numa::Layout> NumaKeeper::read(Instant now) {
  if (!kubelet_dir_) return std::nullopt;
  if (!machine_read_at_ || now - *machine_read_at_ >= kBetweenMachineReads) {
    machine_read_at_ = now;
    auto machine = kernel::read_numa_machine();
    machine_fault_ = machine ? "" : machine.error().message;
    if (machine) layout_.machine = std::move(*machine);
  }
  const std::string path = *kubelet_dir_ + "/memory_manager_state";
  const auto text = read_file(path, kLargestCheckpoint);
  const std::size_t digest = std::hash<std::string>{}(text ? *text : text.error().message);
  if (std::exchange(checkpoint_digest_, digest) != digest) {
    auto checkpoint = text ? formats::read_checkpoint(*text, path) : std::unexpected(text.error());
    if (checkpoint) layout_.kubelet = std::move(*checkpoint);
    const std::string why = checkpoint ? "" : checkpoint.error().message;
    checkpoint_fault_ = checkpoint ? ""
                                   : fmt::format("{}; {}", first_line(why),
                                                 layout_.kubelet ? "its last good content stays"
                                                                 : "placements stay, and no new one is made");
  }
  layout_.fault = machine_fault_.empty() ? checkpoint_fault_ : machine_fault_;
  return layout_;
}

void NumaKeeper::measure_use(Snapshot& snapshot, const NodePods& pods, const numa::State& state) {
  if (!snapshot.node.numa) return;
  numa::Layout& layout = *snapshot.node.numa;
  if (state.placements.empty() && (!layout.kubelet || layout.kubelet->placements.empty())) return;
  const bool binds = state.settings && state.settings->binding == numa::Binding::memory;
  const bool one_waits = binds && std::ranges::any_of(state.placements, [](const auto& each) {
                           return !each.second.is_bound && !each.second.shares.empty();
                         });
  for (const Pod& pod : snapshot.pods) {
    const Site* site = pods.find(pod.name)->site();
    // A batch pod that is placed uses what it was promised.
    if (site == nullptr || (pod.claim ? !one_waits : !pod.is_batch())) continue;
    if (auto use = kernel::read_use_by_node(*site->cgroup.in(kernel::Hierarchy::memory)))
      (pod.claim ? layout.placed_use : layout.batch_use)[pod.uid] = std::move(*use);
  }
  for (const numa::Node& node : layout.machine.nodes) {
    if (const auto available = kernel::read_available_memory(node.id)) layout.available[node.id] = *available;
  }
}

void NumaKeeper::announce(const std::string& uid, const numa::Placement& placement) {
  const auto before = stored_.find(uid);
  if (!placement.refusal || (before != stored_.end() && before->second.refusal == placement.refusal)) return;
  events_.record({"Pod", placement.pod, uid, true, "NUMAUnpinned", "Place", placement.refusal->reason});
}

void NumaKeeper::store(const numa::Placements& placements) {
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
    if (placements.contains(uid)) json = to_json_line(formats::placement_document(placements.at(uid)));
  }
  const auto change = [this, changes = std::move(changes)](Books&) -> Result<> {
    if (!store_) {
      auto opened = ObjectStore::open(store_path_);
      RETURN_IF_FAILED(opened);
      store_ = std::move(*opened);
    }
    return store_->change(changes);
  };
  clerk_.post(change, [this, changed](const Result<>& stored) {
    if (!stored && !std::exchange(fails_, true)) log::error("{}", stored.error().message);
    if (!stored) unstored_.insert(changed.begin(), changed.end());
    fails_ = !stored;
  });
}

}  // namespace sublet::agent
