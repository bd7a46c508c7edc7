#include "agent/tick.h"

#include <algorithm>

#include "base/environment.h"
#include "base/text.h"

namespace sublet::agent {
namespace {

BasisPoints rise(const Usage& from, const Usage& to, std::optional<BasisPoints> Usage::* share) {
  return (to.*share).value_or(0_pct) - (from.*share).value_or(0_pct);
}

// Batch has set to work on a disk or on many CPUs, or services have begun to wait for a disk that it uses.
bool batch_has_started(const GroupUsage& before, const GroupUsage& now, const Node& node) {
  const Millicores more_cpu = now.best_effort.cpu.value_or(0_mcpu) - before.best_effort.cpu.value_or(0_mcpu);
  return more_cpu > node.cpu_capacity / 4 || rise(before.best_effort, now.best_effort, &Usage::io_stall) > 10_pct ||
         (now.best_effort.io_stall > 1_pct && rise(before.burstable, now.burstable, &Usage::io_stall) > 2_pct);
}

bool has_left_cpu_range(const Needs& needs, const GroupUsage& now) {
  if (!needs.cpu_range || !now.all.cpu || !now.best_effort.cpu) return false;
  const Millicores outside = at_least_zero(*now.all.cpu - *now.best_effort.cpu);
  return outside < needs.cpu_range->first || outside > needs.cpu_range->second;
}

}  // namespace

Duration tick_period() {
  static const Duration period =
      1ms * std::clamp<std::int64_t>(parse_integer(environment_variable("SUBLET_TICK_MS")).value_or(1000), 250, 1000);
  return period;
}

Sampling sampling_for(const Needs& needs, const GroupUsage& before, const GroupUsage& now, const Node& node) {
  // The first sample is mostly of the calm before, so another follows.
  if (batch_has_started(before, now, node)) return Sampling::now_and_next_tick;
  const BasisPoints wait =
      std::max(rise(before.burstable, now.burstable, &Usage::cpu_wait), now.rise_in_guaranteed_wait);
  const bool suspects_harm = needs.wait_rise && wait > *needs.wait_rise;
  return !node.cpu_used || needs.sample_soon || suspects_harm || has_left_cpu_range(needs, now) ? Sampling::now
                                                                                                : Sampling::can_wait;
}

}  // namespace sublet::agent
