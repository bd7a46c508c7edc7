#include <algorithm>

#include "strategies/eviction/plugins.h"

namespace sublet::reclaim {
namespace {

// Of a territory. A batch pod that has been moved leaves some pages behind, such as those that it shares.
constexpr BasisPoints kResidue = 1_pct;

Finding shortage_on(const Snapshot& snapshot, const numa::Territory& territory, Bytes gap, std::string reason) {
  const std::string nodes = numa::name_nodes(territory.nodes);
  return {
      .subject = nodes,
      .reason = std::move(reason),
      .gap = gap.count,
      .holders =
          holders_in(snapshot, [&](const Pod& pod) { return snapshot.node.numa->held_by(pod, territory.nodes); }),
      .describe = [](std::int64_t bytes) { return fmt::format("this pod holds {} there", Bytes{bytes}); },
      .unrelieved = fmt::format("eviction cannot free enough of NUMA {}", nodes),
      .is_shortage = true,
      .negligible = share_of(territory.allocatable, kResidue).count,
      .slack = share_of(territory.allocatable, kResidue).count,
  };
}

Bytes held_by_batch(const Snapshot& snapshot, const numa::Territory& territory) {
  Bytes sum;
  for (const Pod& pod : snapshot.pods) sum += snapshot.node.numa->held_by(pod, territory.nodes).value_or(Bytes{});
  return sum;
}

}  // namespace

Findings find_numa_memory_pressure(const EvictionContext& context) {
  const auto& [snapshot, policy, earlier, outlook] = context;
  const UsageRules& rules = policy.eviction.numa_memory_pressure;
  Findings findings;
  for (const numa::Territory& territory : earlier.numa.territories) {
    const std::optional<Bytes> available = snapshot.node.numa->available_in(territory.nodes);
    // Pinned pods may fill their own nodes.
    if (!available || held_by_batch(snapshot, territory) <= share_of(territory.allocatable, kResidue)) continue;
    const Bytes capacity = snapshot.node.numa->machine.ordinary_memory_in(territory.nodes);
    const Bytes used = capacity - *available;
    if (used <= share_of(capacity, rules.until)) continue;
    const bool has_eased = used < share_of(capacity, rules.at);
    findings.push_back(
        shortage_on(snapshot, territory, used - share_of(capacity, rules.until),
                    fmt::format("{} of the {} of NUMA {} is in use (over {}), and pods are pinned there", used,
                                capacity, numa::name_nodes(territory.nodes), has_eased ? rules.until : rules.at)));
    findings.back().has_eased = has_eased;
  }
  return findings;
}

Findings find_numa_lent_memory(const EvictionContext& context) {
  const auto& [snapshot, policy, earlier, outlook] = context;
  Findings findings;
  for (const numa::Territory& territory : earlier.numa.territories) {
    const Bytes held = held_by_batch(snapshot, territory);
    if (held <= territory.unpromised() + share_of(territory.allocatable, kResidue)) continue;
    findings.push_back(
        shortage_on(snapshot, territory, held - territory.unpromised(),
                    fmt::format("batch holds {} of NUMA {}, where only {} is not promised to pinned pods", held,
                                numa::name_nodes(territory.nodes), territory.unpromised())));
  }
  return findings;
}

Findings find_numa_unplaced(const EvictionContext& context) {
  const auto& [snapshot, policy, earlier, outlook] = context;
  Findings findings;
  for (const auto& [name, why] : earlier.numa.unplaced) {
    const Pod& pod = *std::ranges::lower_bound(snapshot.pods, name, {}, &Pod::name);
    findings.push_back({.subject = pod.uid, .reason = why, .gap = 1, .holders = {{&pod, 1}}, .is_of_one_pod = true});
  }
  return findings;
}

}  // namespace sublet::reclaim
