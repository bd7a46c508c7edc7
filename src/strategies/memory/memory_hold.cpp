#include <algorithm>
#include <utility>

#include "strategies/strategy.h"

namespace sublet::strategies {
namespace {

constexpr BasisPoints kHysteresis = 2_pct;
constexpr BasisPoints kSlack = 1_pct;  // Of capacity, shared out: room to keep working and to start.
constexpr Bytes kLeastSlack = 4_MiB;
constexpr Bytes kNearCeiling = 1_MiB;  // The kernel reclaims a little more than it must.
constexpr int kHoldToStall = 30;       // The longest hold, over the longest stall.
constexpr Duration kCalmThatForgets = 5min;

struct HeldPod {
  Bytes ceiling;
  bool is_stalled = false;
  bool is_victim = false;
};

struct MemoryHoldState {
  std::optional<Instant> since;                 // Empty during a dip.
  Instant full_at;                              // The last round that was over the threshold.
  std::map<std::string, HeldPod> pods;          // By uid.
  std::map<std::string, Duration> stalled_for;  // By uid. A dip does not make us forget this.
};

SUBLET_RECORD(HeldPod, ceiling, isStalled, isVictim)
SUBLET_RECORD(MemoryHoldState, since, fullAt, pods, stalledFor)

void hold(Plan& plan, const Pod& pod, Bytes ceiling, const std::string& reason, const KernelFeatures& kernel) {
  if (kernel.memory_high) {
    plan.writes.push_back({Target::of(pod), Knob::memory_high, ceiling, reason, Lifetime::leased});
    return;
  }
  // A hard limit would have the kernel kill. Starving a pod of CPU slows its growth as memory.high does.
  plan.skips.push_back({Target::of(pod), Knob::memory_high,
                        "cgroup v1 has none: replaced by a CPU cap once the pod grows", Skip::Kind::replaced});
  if (pod.usage.memory > ceiling && (pod.ending == Ending::no || pod.ending == Ending::terminating)) {
    plan.writes.push_back({Target::of(pod), Knob::cpu_limit, kLeastCpuLimit,
                           fmt::format("it grew past {}, and {}", ceiling, reason), Lifetime::leased});
  }
}

// Page cache keeps a job at its ceiling, and that stalls it only if it has to read the same pages again.
bool is_stalled(const Usage& usage, Bytes ceiling, const KernelFeatures& kernel) {
  if (!kernel.memory_high) return usage.memory > ceiling;
  const Bytes needed_cache = usage.refaults > Bytes{} ? usage.cache.value_or(Bytes{}) : usage.dirty_cache;
  return *usage.memory + needed_cache + kNearCeiling >= ceiling;
}

// A stalled job may have a lock that a service needs, so it is soon let through. It then either fits or is evicted.
// A victim is held until it has gone, with fresh room in which to save its work.
void hold_all(Plan& plan, const Snapshot& snapshot, const MemoryBound& bound, const MemoryPolicy& rules,
              MemoryHoldState& state) {
  const std::vector<const Pod*> pods = snapshot.batch_pods(bound.scope);
  const std::string reason =
      fmt::format("batch may not grow while {} is over {} full", describe(bound.scope), rules.hold_at);
  const bool is_over = snapshot.now - *state.since >= rules.longest_hold;
  if (is_over && !pods.empty()) {
    plan.skips.push_back({Target::node(), Knob::memory_high,
                          fmt::format("the hold on batch's growth ended after {}", to_string(rules.longest_hold))});
  }
  const auto held_before = std::exchange(state.pods, {});
  auto stalled_before = std::exchange(state.stalled_for, {});
  for (const Pod* pod : pods) {
    const bool is_victim = pod->ending != Ending::no && (!pod->deleting || pod->eviction != EvictionRequest::none);
    const Duration stalled_for = state.stalled_for[pod->uid] = stalled_before[pod->uid];
    if (!pod->usage.memory || (is_over && !is_victim)) continue;
    const Bytes slack = std::max(share_of(bound.usable(), kSlack) / std::ssize(pods), kLeastSlack);
    const auto before = held_before.find(pod->uid);
    HeldPod held = before != held_before.end() && before->second.is_victim == is_victim
                       ? before->second
                       : HeldPod{.ceiling = *pod->usage.memory + slack, .is_victim = is_victim};
    held.is_stalled = is_stalled(pod->usage, held.ceiling, snapshot.node.kernel);
    if (!is_victim && stalled_for >= rules.longest_hold / kHoldToStall) {
      plan.skips.push_back(
          {Target::of(*pod), Knob::memory_high, "the hold stalled it, so it is let through", Skip::Kind::replaced});
      continue;
    }
    hold(plan, *pod, held.ceiling, reason, snapshot.node.kernel);
    state.pods.emplace(pod->uid, held);
    plan.needs.sample_soon = true;
  }
}

}  // namespace

// The second step of taking memory back. The eviction manager has the last.
struct MemoryHold {
  using State = std::map<MemoryScope, MemoryHoldState>;

  static Plan propose(const Round& round, State& state) {
    const Snapshot& snapshot = round.snapshot;
    const MemoryPolicy& rules = round.policy.memory;
    if (!rules.enabled || rules.longest_hold == 0s) {
      state.clear();
      return {};
    }
    Plan plan;
    for (const Pod* pod : snapshot.batch_pods()) {
      plan.prerecord.push_back(
          {Target::of(*pod), snapshot.node.kernel.memory_high ? Knob::memory_high : Knob::cpu_limit});
    }
    for (const MemoryBound& bound : snapshot.node.memory) {
      MemoryHoldState& under = state[bound.scope];
      for (const auto& [uid, held] : under.pods) {
        if (held.is_stalled) under.stalled_for[uid] += snapshot.now - under.full_at;
      }
      if (bound.needed() >= share_of(bound.usable(), rules.hold_at - (under.since ? kHysteresis : 0_pct))) {
        under.since = under.since.value_or(snapshot.now);
        under.full_at = snapshot.now;
        hold_all(plan, snapshot, bound, rules, under);
        continue;
      }
      under.since.reset();
      under.pods.clear();
      if (snapshot.now - under.full_at >= kCalmThatForgets) under.stalled_for.clear();
    }
    return plan;
  }
};

template StrategyHooks hooks_of<MemoryHold>();

}  // namespace sublet::strategies
