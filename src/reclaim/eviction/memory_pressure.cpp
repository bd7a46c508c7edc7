#include "reclaim/eviction/plugins.h"

namespace sublet::reclaim {
namespace {

constexpr BasisPoints kUndershoot = 1_pct;  // Of capacity: ends below the threshold, not on it.
constexpr BasisPoints kNegligible{10};      // Of capacity.
constexpr BasisPoints kLeastRoomOfBatch = 5_pct;
constexpr Duration kTooCloseForGrace = 500ms;
constexpr Duration kTimeToFree = 100ms;

Bytes growth_in(const MemoryBound& bound, Duration time) {
  return {scale(bound.growth_per_second.count, time / 1ms, 1000)};
}

// Why there is no time for a grace period, if there is none.
std::optional<std::string> urgency(const MemoryBound& bound, const MemoryPolicy& rules) {
  if (*bound.used >= share_of(bound.capacity, rules.kill_at)) return "the kernel is about to kill";
  // The kernel drops the cache of services sooner than kill, but batch's own limit leaves that cache out.
  const Bytes room = bound.capacity - *bound.used;
  const Bytes room_of_batch = std::max(room - bound.working_cache, share_of(bound.capacity, kLeastRoomOfBatch));
  if (growth_in(bound, kTooCloseForGrace) < std::min(room, room_of_batch)) return std::nullopt;
  return fmt::format("at {} a second the kernel is about to kill", bound.growth_per_second);
}

Finding shortage_in(const Snapshot& snapshot, const MemoryBound& bound, const MemoryPolicy& rules) {
  const std::optional<std::string> urgent = urgency(bound, rules);
  const bool is_for_cache = *bound.used < share_of(bound.capacity, rules.evict_at);
  const std::string use =
      is_for_cache ? fmt::format("{}, and its services need {} of page cache,", *bound.used, bound.working_cache)
                   : to_string(*bound.used);
  return {
      .subject = std::string(describe(bound.scope)),
      .reason = fmt::format("memory is needed back: {} uses {} of {} (over {}){}", describe(bound.scope), use,
                            bound.capacity, rules.evict_at, urgent ? " and " + *urgent : ""),
      .gap = (*bound.needed() - share_of(bound.capacity, rules.evict_at - kUndershoot)).count,
      .holders = holders_in(snapshot,
                            [&](const Pod& pod) {
                              return pod.is_batch() && pod.lies_under(bound.scope) ? pod.usage.memory : std::nullopt;
                            }),
      .describe = [](std::int64_t bytes) { return fmt::format("this batch workload holds {}", Bytes{bytes}); },
      .unrelieved = fmt::format("ending batch cannot bring {} below {} full", describe(bound.scope), rules.evict_at),
      .urgent = urgent.has_value(),
      .wants_fewest = true,
      // A victim that the growth outruns before it has gone would be lost for nothing.
      .growth = urgent ? growth_in(bound, kTimeToFree).count : 0,
      .negligible = share_of(bound.capacity, kNegligible).count,
      .slack = share_of(bound.capacity, kUndershoot).count,
  };
}

}  // namespace

Findings find_memory_pressure(const Snapshot& snapshot, const Policy& policy, const Supply&) {
  Findings findings;
  // Innermost first: its victims relieve the limits around it too.
  for (auto bound = snapshot.node.memory.rbegin(); bound != snapshot.node.memory.rend(); ++bound) {
    // Services that fill a node with their own cache are short of nothing.
    const auto use = snapshot.batch_pods(bound->scope).empty() ? bound->used : bound->needed();
    if (use >= share_of(bound->capacity, policy.memory.evict_at)) {
      findings.push_back(shortage_in(snapshot, *bound, policy.memory));
    }
  }
  return findings;
}

}  // namespace sublet::reclaim
