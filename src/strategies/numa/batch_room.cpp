// Nothing limits a cgroup's memory on one node. So batch is kept off the nodes that are mostly promised, a pod that
// takes too much of the others is moved, and eviction does the rest.
#include <algorithm>

#include "strategies/numa/placing.h"

namespace sublet::numa {
namespace {

constexpr BasisPoints kLeastWorthSharing = 25_pct;  // Of a group's allocatable memory, that is unpromised.
constexpr BasisPoints kWatchCloselyBelow = 20_pct;  // The same, that is available.

class BatchRoom {
 public:
  BatchRoom(const Snapshot& snapshot, const NumaLedger& ledger)
      : snapshot_(snapshot), layout_(*snapshot.node.numa), ledger_(ledger), open_(layout_.machine.with_memory()) {
    for (const NumaLedger::Group& group : ledger.groups()) {
      // What covers the whole machine is guarded as the machine is.
      if ((layout_.machine.with_memory() & ~group.nodes) == 0) continue;
      const NumaGroup& added = groups.emplace_back(NumaGroup{group.nodes, {group.allocatable[0]}, {group.promised[0]}});
      if (added.unpromised() < share_of(added.allocatable, kLeastWorthSharing)) open_ &= ~group.nodes;
    }
    // A node without CPUs may be a device's memory.
    Mask ordinary = 0;
    for (const Node& node : layout_.machine.nodes) ordinary |= node.cpus.empty() ? 0 : only(node.id);
    const auto appeal = [&](const NumaGroup& each) {
      return std::pair((each.nodes & ordinary) != 0, each.unpromised());
    };
    if ((open_ & ordinary) == 0 && !groups.empty()) open_ |= std::ranges::max(groups, {}, appeal).nodes;
  }

  [[nodiscard]] Bytes unpromised_in(Mask nodes) const { return {ledger_.free_in(nodes)[0]}; }

  [[nodiscard]] Bytes held_in(Mask nodes) const {
    Bytes sum;
    for (const Pod& pod : snapshot_.pods) sum += layout_.held_by(pod, nodes).value_or(Bytes{});
    return sum;
  }

  [[nodiscard]] Mask open() const { return open_; }

  // A pod that has next to nothing on closed nodes is kept off them. Others are moved only to end an excess, the
  // largest first, and only into room. None comes back while anything is promised there, so none goes to and fro.
  void guard(const NumaGroup& group, State& state) {
    const bool is_closed = (open_ & group.nodes) == 0;
    const Bytes trifle = std::max(kTrifle, share_of(group.allocatable, 1_pct));
    const auto held = [&](const Pod* pod) {
      return layout_.held_by(*pod, group.nodes).value_or(pod->usage.memory.value_or(Bytes{}));
    };
    const auto barred = [&](const Pod* pod) { return state.barred.contains(pod->uid) ? state.barred.at(pod->uid) : 0; };
    const auto is_off = [&](const Pod* pod) { return (barred(pod) & group.nodes) != 0; };
    std::vector<const Pod*> pods = snapshot_.batch_pods();
    std::ranges::stable_sort(pods, std::greater(), [&](const Pod* pod) { return std::pair(is_off(pod), held(pod)); });
    Bytes excess = held_in(group.nodes) - group.unpromised();
    for (const Pod* pod : pods) {
      const Mask elsewhere = open_ & ~group.nodes & ~barred(pod);
      if (pod->claim || elsewhere == 0) continue;
      const bool goes = is_off(pod) || (is_closed && held(pod) <= trifle) ||
                        (excess > Bytes{} && held(pod) > Bytes{} && held(pod) <= room_in(elsewhere));
      if (!goes) continue;
      state.barred[pod->uid] |= group.nodes;
      excess -= held(pod);
      moving_ += held(pod);
    }
  }

  [[nodiscard]] bool is_tight(const NumaGroup& group) const {
    const auto available = layout_.available_in(group.nodes);
    return available && *available < share_of(group.allocatable, kWatchCloselyBelow) &&
           held_in(group.nodes) > share_of(group.allocatable, 1_pct);
  }

  std::vector<NumaGroup> groups;

 private:
  [[nodiscard]] Bytes room_in(Mask nodes) const {
    const Bytes available = layout_.available_in(nodes).value_or(Bytes{});
    return std::min(unpromised_in(nodes) - held_in(nodes),
                    available - share_of(layout_.machine.ordinary_memory_in(nodes), kWatchCloselyBelow)) -
           moving_;
  }

  const Snapshot& snapshot_;
  const Layout& layout_;
  const NumaLedger& ledger_;
  Mask open_;
  Bytes moving_;
};

// On v1 a container cannot start with nodes that its parent lacks, so there only containers are confined.
void confine(Plan& plan, const Snapshot& snapshot, const Pod& pod, Mask nodes) {
  const Mask all = snapshot.node.numa->machine.with_memory();
  if ((all & ~nodes) == 0 || (all & nodes) == 0 || snapshot.node.numa->usable_cpus.empty()) return;
  const Pinning pinning{ids_of(nodes & all), ids_of(all)};
  const std::string reason = fmt::format("pinned pods are promised the memory of NUMA {}", name_nodes(all & ~nodes));
  if (snapshot.node.kernel.free_cpusets)
    return plan.writes.push_back({Target::of(pod), Knob::memory_nodes, pinning, reason});
  for (const Container& container : pod.containers) {
    plan.writes.push_back({Target::of(pod, container), Knob::memory_nodes, pinning, reason});
  }
}

}  // namespace

void keep_batch_out(Plan& plan, const Snapshot& snapshot, const Manager& manager, State& state) {
  BatchRoom room(snapshot, manager.ledger());
  Mask promised = 0;
  for (const NumaGroup& group : room.groups) promised |= group.nodes;
  for (auto& [uid, nodes] : state.barred) nodes &= promised;
  std::erase_if(state.barred, [&](const auto& each) {
    return each.second == 0 || std::ranges::count(snapshot.pods, each.first, &Pod::uid) == 0;
  });
  if (room.groups.empty()) return;

  for (const NumaGroup& group : room.groups) {
    room.guard(group, state);
    plan.needs.sample_soon = plan.needs.sample_soon || room.is_tight(group);
  }
  // Pods that are not pinned may have their memory anywhere, so all of it is taken to lie in batch's way.
  Bytes lendable = room.unpromised_in(room.open());
  for (const Pod& pod : snapshot.pods) {
    if (pod.is_batch() && state.barred.contains(pod.uid)) confine(plan, snapshot, pod, ~state.barred.at(pod.uid));
    const auto placed = pod.claim ? manager.placements().find(pod.claim->uid) : manager.placements().end();
    const bool is_pinned = placed != manager.placements().end() && !placed->second.shares.empty();
    if (!pod.is_batch() && !is_pinned) lendable -= pod.usage.memory.value_or(Bytes{});
  }
  plan.numa.groups = room.groups;
  plan.numa.most_lendable = at_least_zero(lendable);
}

}  // namespace sublet::numa
