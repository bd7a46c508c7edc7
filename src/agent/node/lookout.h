#pragma once

#include "model/snapshot.h"

namespace sublet::agent {

// The two groups that are measured at every tick, however many pods there are.
struct GroupUsage {
  Usage burstable;
  Usage best_effort;
};

// Batch has set to work on a disk or on many CPUs, or services have begun to wait for a disk that it uses. The pods are
// then measured at once.
inline bool batch_has_stirred(const GroupUsage& before, const GroupUsage& now, const Node& node) {
  const auto rise = [](const Usage& from, const Usage& to) {
    return to.io_stall.value_or(0_pct) - from.io_stall.value_or(0_pct);
  };
  const Millicores more_cpu = now.best_effort.cpu.value_or(0_mcpu) - before.best_effort.cpu.value_or(0_mcpu);
  return more_cpu > node.cpu_capacity / 4 || rise(before.best_effort, now.best_effort) > 10_pct ||
         (now.best_effort.io_stall > 1_pct && rise(before.burstable, now.burstable) > 2_pct);
}

}  // namespace sublet::agent
