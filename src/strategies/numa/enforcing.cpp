#include <algorithm>

#include "strategies/numa/placing.h"

namespace sublet::numa {
namespace {

constexpr BasisPoints kKeptAvailable = 10_pct;  // Of the nodes that a running pod is moved to.

using Placed = std::vector<std::pair<const Pod*, Placement*>>;

// The CPUs of `nodes`, and of the nearest others for as long as there are too few.
CpuSet cpus_near(const Layout& layout, const NumaLedger& ledger, Mask nodes, Millicores wanted) {
  std::map<int, CpuSet> by_distance;
  const CpuSet members = ids_of(nodes);
  for (const Node& node : layout.machine.nodes) {
    int distance = members.contains(node.id) ? -1 : std::numeric_limits<int>::max();
    for (const int member : members.ids()) distance = std::min(distance, ledger.distance(member, node.id));
    by_distance[distance] = by_distance[distance] | (node.cpus & layout.usable_cpus);
  }
  CpuSet cpus;
  for (const auto& [distance, ring] : by_distance) {
    if (cpus.empty() || 1000_mcpu * cpus.size() < wanted) cpus = cpus | ring;
  }
  return cpus;
}

Mask nodes_of(const Placement& placement) {
  Mask nodes = 0;
  for (const Share& share : placement.shares) nodes |= share.nodes;
  return nodes;
}

// The ledger knows nothing of real use, and binding a running pod moves its pages. So it waits until they fit, beside
// those that are still on their way. A container that starts anew holds nothing, and so has no need to wait.
void bind_those_that_fit(Plan& plan, const Layout& layout, const Placed& placed) {
  const auto to_move = [&](const Pod& pod, const Placement& placement) {
    return layout.held_outside(pod, nodes_of(placement)).value_or(pod.usage.memory.value_or(Bytes{}));
  };
  for (const auto& [pod, placement] : placed) {
    if (placement->is_bound || (pod->claim->has_started && !pod->usage.memory)) continue;
    const Mask nodes = nodes_of(*placement);
    Bytes room = layout.available_in(nodes).value_or(Bytes{}) -
                 share_of(layout.machine.ordinary_memory_in(nodes), kKeptAvailable);
    for (const auto& [other, theirs] : placed) {
      if (theirs->is_bound && (nodes_of(*theirs) & nodes) != 0) room -= to_move(*other, *theirs);
    }
    placement->is_bound = to_move(*pod, *placement) <= std::max(room, kTrifle);
    if (placement->is_bound || !layout.placed_use.contains(pod->uid)) continue;
    plan.skips.push_back({Target::of(*pod), Knob::memory_nodes,
                          fmt::format("it is bound once its pages fit on NUMA {}, or it restarts", name_nodes(nodes)),
                          Skip::Kind::replaced});
  }
}

std::map<Mask, Millicores> cpu_requests_of(const Placed& placed) {
  std::map<Mask, Millicores> requested;
  for (const auto& [pod, placement] : placed) {
    for (const Claim::Part& part : pod->claim->parts) {
      const auto share = std::ranges::find(placement->shares, part.container, &Share::container);
      if (share != placement->shares.end() && part.role != Claim::Role::init) requested[share->nodes] += part.cpu;
    }
  }
  return requested;
}

}  // namespace

void enforce(Plan& plan, const Snapshot& snapshot, const NumaLedger& ledger, Binding binding, Placements& placements) {
  const Layout& layout = *snapshot.node.numa;
  Placed placed;
  for (const Pod& pod : snapshot.pods) {
    const auto found = pod.claim && !pod.is_static ? placements.find(pod.claim->uid) : placements.end();
    if (found != placements.end() && !found->second.shares.empty()) placed.emplace_back(&pod, &found->second);
  }
  if (layout.usable_cpus.empty() && !placed.empty()) {
    return plan.skips.push_back(
        {Target::node(), Knob::memory_nodes, "the kubelet's cgroups lack the cpuset controller, so nothing is pinned"});
  }

  const bool binds = binding == Binding::memory;
  if (binds) bind_those_that_fit(plan, layout, placed);
  std::map<Mask, Millicores> requested = cpu_requests_of(placed);
  const Mask with_memory = layout.machine.with_memory();
  for (const auto& [pod, placement] : placed) {
    placement->is_bound = placement->is_bound && binds;
    if (binds && !placement->is_bound) continue;
    for (const Share& share : placement->shares) {
      const Pinning pinning =
          binds ? Pinning{ids_of(share.nodes & with_memory), ids_of(with_memory)}
                : Pinning{cpus_near(layout, ledger, share.nodes, requested[share.nodes]), layout.usable_cpus};
      if ((pinning.all - pinning.ids).empty()) continue;
      plan.writes.push_back({{Target::Kind::container, pod->name, share.container},
                             binds ? Knob::memory_nodes : Knob::cpuset,
                             pinning,
                             "it is placed on NUMA " + name_nodes(share.nodes)});
    }
  }
}

}  // namespace sublet::numa
