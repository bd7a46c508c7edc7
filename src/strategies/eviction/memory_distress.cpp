// The kernel's own signs that memory is short. They do not say by how much, so each round frees a fixed share, and the
// plugin's pause shows whether that was enough.
#include <algorithm>

#include "strategies/eviction/plugins.h"

namespace sublet::strategies {
namespace {

constexpr BasisPoints kStep = 1_pct;  // Of capacity.
constexpr BasisPoints kFull = 95_pct;
constexpr BasisPoints kPlenty = 10_pct;  // With this much available, reclaim lags only because files are read fast.

Finding distress_in(const Snapshot& snapshot, const MemoryBound& bound, Bytes gap, std::string reason) {
  return {
      .subject = std::string(describe(bound.scope)),
      .reason = std::move(reason),
      .gap = std::max(gap, share_of(bound.capacity, kStep)).count,
      .holders = holders_in(
          snapshot, [&](const Pod& pod) { return pod.lies_under(bound.scope) ? pod.usage.memory : std::nullopt; }),
      .describe = holds_memory,
      .unrelieved = fmt::format("eviction cannot free the memory that {} lacks", describe(bound.scope)),
      .is_shortage = true,
      .negligible = share_of(bound.capacity, kStep).count / 10,
  };
}

}  // namespace

Findings find_memory_watermark(const EvictionContext& context) {
  const auto& [snapshot, policy, earlier, outlook] = context;
  const Node& node = snapshot.node;
  if (node.memory.empty() || !node.memory.front().used) return {};
  const MemoryBound& machine = node.memory.front();
  // Page cache counts as available, or a node that had merely read many files would evict.
  const Bytes available = at_least_zero(machine.capacity - *machine.used);
  if (const Bytes minimum = policy.eviction.memory_watermark.minimum; available < minimum) {
    return {distress_in(snapshot, machine, minimum - available,
                        fmt::format("the machine has {} available, under the minimum of {}", available, minimum))};
  }
  if (!machine.free || machine.free >= node.memory_watermark) return {};
  if (available >= share_of(machine.capacity, kPlenty)) return {};
  return {distress_in(snapshot, machine, {},
                      fmt::format("the machine has {} free, and background reclaim cannot keep it at {}", *machine.free,
                                  *node.memory_watermark))};
}

Findings find_memory_stall(const EvictionContext& context) {
  const auto& [snapshot, policy, earlier, outlook] = context;
  const StallRules& rules = policy.eviction.memory_stall;
  for (auto bound = snapshot.node.memory.rbegin(); bound != snapshot.node.memory.rend(); ++bound) {
    // With room to spare, a service stalls on its own limit, which no eviction raises.
    if (!bound->used || !bound->cache || *bound->used + *bound->cache < share_of(bound->capacity, kFull)) continue;
    const auto stalled = std::ranges::count_if(snapshot.pods, [&](const Pod& pod) {
      return pod.pod_class == PodClass::service && pod.lies_under(bound->scope) && pod.usage.memory_stall >= rules.at &&
             !pod.is_at_own_limit();
    });
    if (stalled < rules.services) continue;
    return {distress_in(snapshot, *bound, {},
                        fmt::format("{} is full, and {} service{} for memory {} of the time or more",
                                    describe(bound->scope), stalled, stalled == 1 ? " waits" : "s wait", rules.at))};
  }
  return {};
}

}  // namespace sublet::strategies
