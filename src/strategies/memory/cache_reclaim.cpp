#include <algorithm>

#include "strategies/strategy.h"

namespace sublet::strategies {
namespace {

constexpr BasisPoints kGrowthThatCounts = 1_pct;  // Of capacity.
constexpr BasisPoints kLargestStep = 5_pct;       // Of capacity. Larger than the growth, to stay ahead of it.
constexpr Bytes kSmallestStep = 1_MiB;
constexpr Bytes kHotCacheThatCounts = 32_MiB;  // More than most programs' own code.

struct CacheReclaimState {
  Bytes others_low_mark;  // The least that all but batch have used since the last reclaim.
  Instant reclaimed_at;
};

SUBLET_RECORD(CacheReclaimState, othersLowMark, reclaimedAt)

// Not one that is at its own limit, or that room has failed to help.
bool a_service_refaults(const Snapshot& snapshot, MemoryScope scope, const WorkingSetState& state) {
  return std::ranges::any_of(snapshot.pods, [&](const Pod& pod) {
    const auto claim = state.claims.find(pod.uid);
    return claim != state.claims.end() && claim->second.episode && claim->second.episode->calm_samples == 0 &&
           pod.lies_under(scope);
  });
}

bool has_hot_cache(const Pod* pod) { return pod->usage.hot_cache >= kHotCacheThatCounts; }

void take_from_largest(Plan& plan, std::vector<const Pod*> pods, Bytes wanted, const std::string& reason) {
  std::ranges::stable_sort(pods, std::greater{}, [](const Pod* pod) { return pod->usage.cache; });
  for (const Pod* pod : pods) {
    const Bytes amount = std::min(wanted, pod->usage.cache.value_or(Bytes{}));
    if (amount < kSmallestStep) return;
    plan.reclaims.push_back({Target::of(*pod), amount, reason});
    wanted -= amount;
  }
}

}  // namespace

// The first step of taking memory back.
// A machine that is full of cache is healthy, so fullness alone takes nothing: something else must want the room.
struct CacheReclaim {
  using State = std::map<MemoryScope, CacheReclaimState>;

  static Plan propose(const Round& round, State& state) {
    const Snapshot& snapshot = round.snapshot;
    if (!round.policy.memory.enabled) {
      state.clear();
      return {};
    }
    Plan plan;
    for (const MemoryBound& bound : snapshot.node.memory) {
      if (!bound.used || !bound.cache) continue;
      const std::vector<const Pod*> pods = snapshot.batch_pods(bound.scope);
      Bytes others = *bound.used;
      for (const Pod* pod : pods) others -= pod->usage.memory.value_or(Bytes{});

      CacheReclaimState& last = state.try_emplace(bound.scope, CacheReclaimState{others}).first->second;
      const Bytes full = *bound.used + *bound.cache;
      const Bytes excess = full - share_of(bound.usable(), round.policy.memory.reclaim_at);
      last.others_low_mark = excess > Bytes{} ? std::min(last.others_low_mark, others) : others;
      if (excess <= Bytes{}) continue;

      const bool grew = others - last.others_low_mark >= share_of(bound.usable(), kGrowthThatCounts);
      const bool refaults = snapshot.now - last.reclaimed_at >= 1s &&
                            a_service_refaults(snapshot, bound.scope, round.shared.working_sets);
      // To the kubelet, cache that has been read twice is use.
      const bool alarms_the_kubelet = bound.kubelet_threshold > Bytes{} && snapshot.now - last.reclaimed_at >= 1s &&
                                      *bound.used + bound.hot_cache + bound.kubelet_threshold >= bound.usable() &&
                                      std::ranges::any_of(pods, has_hot_cache);
      if (!grew && !refaults && !alarms_the_kubelet) continue;
      last = {others, snapshot.now};
      take_from_largest(
          plan, pods, std::min(excess, share_of(bound.usable(), kLargestStep)),
          fmt::format("{} is {} full with its cache, and {}", describe(bound.scope), ratio(full, bound.usable()),
                      grew       ? "services are growing"
                      : refaults ? "a service is losing its own"
                                 : "the kubelet counts that as use"));
    }
    return plan;
  }
};

template StrategyHooks hooks_of<CacheReclaim>();

}  // namespace sublet::strategies
