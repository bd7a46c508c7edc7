#include <algorithm>

#include "reclaim/strategies.h"
#include "reclaim/victims.h"

namespace sublet::reclaim {
namespace {

constexpr std::string_view kPlugin = "memory-pressure";
constexpr BasisPoints kUndershoot = 1_pct;  // Of capacity: ends below the threshold, not on it.
constexpr BasisPoints kNegligible{10};      // Of capacity: not worth anybody's work.
constexpr Duration kTooCloseForGrace = 500ms;
constexpr Duration kTimeToFree = 100ms;

Bytes growth_in(const MemoryBound& bound, Duration time) {
  return {scale(bound.growth_per_second.count, time / 1ms, 1000)};
}

Duration grace_for(const Pod& pod, const MemoryPolicy& rules) {
  const Duration longest = pod.overrides.longest_grace.value_or(rules.grace_period);
  return std::min(pod.grace_period.value_or(longest), longest);
}

// Why there is no time for a grace period, if there is none.
std::optional<std::string> urgency(const MemoryBound& bound, const MemoryPolicy& rules) {
  if (*bound.used >= share_of(bound.capacity, rules.kill_at)) return "the kernel is about to kill";
  if (*bound.used + growth_in(bound, kTooCloseForGrace) < bound.capacity) return std::nullopt;
  return fmt::format("at {} a second the kernel is about to kill", bound.growth_per_second);
}

void relieve(Plan& plan, const Snapshot& snapshot, const MemoryBound& bound, const MemoryPolicy& rules) {
  const std::optional<std::string> urgent = urgency(bound, rules);
  Bytes gap = *bound.used - share_of(bound.capacity, rules.evict_at - kUndershoot);
  std::vector<const Pod*> candidates;
  for (const Pod* pod : snapshot.batch_pods(bound.scope)) {
    if (!pod->usage.memory || pod->ending == Ending::stuck) continue;
    // With no time left, only what has been killed will be free soon enough.
    const bool on_its_way = pod->ending == Ending::killed || pod->ending == Ending::exiting ||
                            (pod->ending == Ending::terminating && !urgent) ||
                            std::ranges::any_of(plan.evictions, [&](const Eviction& earlier) {
                              return earlier.pod == pod->name && (!urgent || earlier.urgent);
                            });
    if (on_its_way) {
      gap -= *pod->usage.memory;
    } else if (urgent || pod->eviction != EvictionRequest::refused) {
      candidates.push_back(pod);
    }
  }

  // A victim that the growth outruns before it has gone would be lost for nothing.
  const Bytes wanted = gap > Bytes{} && urgent ? gap + growth_in(bound, kTimeToFree) : gap;
  for (const Pod* victim : choose_victims(candidates, wanted, share_of(bound.capacity, kNegligible))) {
    plan.evictions.push_back(
        {victim->name, std::string(kPlugin), urgent ? 0s : grace_for(*victim, rules),
         fmt::format("memory is needed back: {} uses {} of {} (over {}){}; this batch workload holds {}",
                     describe(bound.scope), *bound.used, bound.capacity, rules.evict_at,
                     urgent ? " and " + *urgent : "", *victim->usage.memory),
         urgent.has_value()});
    gap -= *victim->usage.memory;
  }
  if (gap > share_of(bound.capacity, kUndershoot)) {
    plan.skips.push_back(
        {.reason = fmt::format("ending batch cannot bring {} below {} full", describe(bound.scope), rules.evict_at)});
  }
}

}  // namespace

Plan plan_memory_eviction(const Snapshot& snapshot, const Policy& policy, Carryover&) {
  if (!policy.memory.enabled) return {};
  Plan plan;
  // Innermost first: its victims relieve the limits around it too.
  for (auto bound = snapshot.node.memory.rbegin(); bound != snapshot.node.memory.rend(); ++bound) {
    if (bound->used && *bound->used >= share_of(bound->capacity, policy.memory.evict_at)) {
      relieve(plan, snapshot, *bound, policy.memory);
    }
  }
  return plan;
}

Plan plan_limit_eviction(const Snapshot& snapshot, const Policy& policy, Carryover&) {
  constexpr Bytes kCountingError = 16_MiB;  // The kernel's statistics lag by some pages for each CPU.
  if (!policy.memory.enabled) return {};
  Plan plan;
  for (const Pod* pod : snapshot.batch_pods()) {
    const std::optional<Bytes> limit = pod->lent.limits.memory;
    if (pod->ending != Ending::no || pod->eviction == EvictionRequest::refused) continue;
    if (!limit || pod->usage.memory <= *limit + *limit / 16 + kCountingError) continue;
    plan.evictions.push_back({pod->name, "memory-limit", grace_for(*pod, policy.memory),
                              fmt::format("it holds {}, over its limit of {}", *pod->usage.memory, *limit)});
  }
  return plan;
}

}  // namespace sublet::reclaim
