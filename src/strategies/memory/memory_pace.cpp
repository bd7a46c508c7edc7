#include "strategies/memory/memory_pace.h"

#include <algorithm>

namespace sublet::strategies {
namespace {

constexpr BasisPoints kMoveThatCounts{25};  // Of capacity.
constexpr BasisPoints kMoveThatCountsWhenCalm = 1_pct;
constexpr BasisPoints kNearEviction = 5_pct;
// About twice what a core can fault in. Past eight cores, memory bandwidth is the limit.
constexpr Bytes kFastestGrowthPerCore = 4_GiB;
constexpr std::int64_t kMostCores = 8;

// The use at which the next step of taking back begins.
std::optional<Bytes> next_step_after(const MemoryPolicy& policy, const MemoryBound& bound) {
  for (const BasisPoints step : {policy.hold_at, policy.evict_at, policy.kill_at}) {
    if (const Bytes at = share_of(bound.usable(), step); bound.needed() < at) return at;
  }
  return std::nullopt;
}

std::optional<Duration> if_under_a_second(Bytes room, Bytes per_second, Duration least) {
  if (room >= per_second) return std::nullopt;
  return std::max(Duration(scale(at_least_zero(room).count, Duration(1s).count(), per_second.count)), least);
}

}  // namespace

bool calls_for_a_round(const MemoryPolicy& policy, const MemoryBound& at_last_round, const MemoryBound& now) {
  if (!at_last_round.used || !now.used) return at_last_round.used != now.used;
  if (const auto step = next_step_after(policy, at_last_round); step && now.needed() >= *step) return true;
  if (now.too_near_the_kubelet() > at_last_round.too_near_the_kubelet() + 1_MiB) return true;
  const auto [least, most] = std::minmax({*at_last_round.needed(), *now.needed()});
  const bool calm = most < share_of(now.usable(), policy.hold_at - kMoveThatCountsWhenCalm * 2);
  return most - least >= share_of(now.usable(), calm ? kMoveThatCountsWhenCalm : kMoveThatCounts);
}

bool is_about_to_evict(const MemoryPolicy& policy, const MemoryBound& bound) {
  if (!policy.enabled || !bound.used) return false;
  const Bytes room = share_of(bound.usable(), policy.evict_at) - *bound.needed();
  // Any allocation looks fast for a moment, so it must be close as well.
  return room > Bytes{} && room < std::min(bound.growth_per_second * 2, share_of(bound.usable(), kNearEviction));
}

std::optional<Duration> time_to_next_look(const MemoryPolicy& policy, const MemoryBound& bound, Millicores cpus) {
  if (!bound.used) return std::nullopt;
  const Bytes fastest = kFastestGrowthPerCore * std::clamp<std::int64_t>(cpus.count / 1000, 1, kMostCores);
  const auto until_full = if_under_a_second(bound.usable() - *bound.needed(), fastest, 2 * kShortestGapBetweenLooks);
  const auto step = next_step_after(policy, bound);
  if (!step) return until_full;
  // Growth is uneven, so this comes when half of the way would be gone.
  const auto until_step =
      if_under_a_second(*step - *bound.needed(), bound.growth_per_second * 2, kShortestGapBetweenLooks);
  return until_step && (!until_full || *until_step < *until_full) ? until_step : until_full;
}

}  // namespace sublet::strategies
