#include <algorithm>

#include "strategies/cpu/quota_scaler.h"

namespace sublet::strategies {
namespace {

// It is leased: with no agent to lower it, a resize to a limit below it would never complete.
void allow_burst(Plan& plan, const Pod& pod, const Tuned<BurstSettings>& tuned) {
  const BasisPoints asked = *tuned.settings.amount;
  const BasisPoints amount = std::min(asked, 100_pct);
  Millicores sum;
  for (const Container& container : ContainersOf(pod)) {
    const Millicores limit = container.own.limits.cpu.value_or(0_mcpu);
    const Millicores burst = share_of(limit, amount);
    if (burst == Millicores{}) continue;
    sum += burst;
    plan.writes.push_back({Target::of(pod, container), Knob::cpu_burst, burst,
                           fmt::format("{} of its limit of {} CPU{}, by {}", asked, limit,
                                       asked > amount ? ", capped at that limit" : "", tuned.source),
                           Lifetime::leased});
  }
  if (sum == Millicores{}) return;
  if (!pod.containers.empty()) {
    plan.writes.push_back({Target::of(pod), Knob::cpu_burst, std::min(sum, pod.own.limits.cpu.value_or(sum)),
                           "the sum of its containers', up to its own limit", Lifetime::leased});
  }
  if (asked == amount) return;
  plan.skips.push_back({Target::node(), Knob::cpu_burst, "the kernel allows no burst above the quota: capped at 100%",
                        Skip::Kind::replaced});
}

}  // namespace

// The kernel's burst, and quotas that rise while a service is throttled.
struct CpuBurst {
  using State = ScalingStates;

  static Plan propose(const Round& round, State& state) {
    const Snapshot& snapshot = round.snapshot;
    Plan plan;
    QuotaScaler scaler(snapshot, round.policy.burst, state);
    for (const Pod& pod : snapshot.pods) {
      if (!pod.has_cpu_limit && !pod.own.limits.cpu) continue;
      const Tuned<BurstSettings> tuned = burst_of(pod, round.policy);
      const BurstMode mode = *tuned.settings.mode;
      if (mode == BurstMode::none) continue;
      const bool scales = (mode & BurstMode::scale) != BurstMode::none;
      plan.needs.probes.push_back({pod.name, scales});
      if (scales) scaler.scale(plan, pod, tuned);
      if (mode == BurstMode::scale) continue;
      if (snapshot.node.kernel.cpu_burst) {
        allow_burst(plan, pod, tuned);
      } else {
        plan.skips.push_back({Target::node(), Knob::cpu_burst, "the kernel's burst needs Linux 5.14"});
      }
    }
    return plan;
  }
};

template StrategyHooks hooks_of<CpuBurst>();

}  // namespace sublet::strategies
