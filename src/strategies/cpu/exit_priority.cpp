#include <algorithm>

#include "strategies/cpu/suppression.h"

namespace sublet::strategies {
namespace {

constexpr Bytes kWorthHurrying = 4_MiB;

bool memory_is_short(const Snapshot& snapshot, const Pod& pod, BasisPoints threshold) {
  return std::ranges::any_of(snapshot.node.memory, [&](const MemoryBound& bound) {
    return pod.lies_under(bound.scope) && bound.needed() >= share_of(bound.usable(), threshold);
  });
}

}  // namespace

// A dying process frees its memory on its own CPU time, which busy services would deny it at idle priority. So until
// it has, its priority and quota are suspended, and the batch that shares its group is all but stopped.
struct ExitPriority {
  static Plan propose(const Round& round) {
    const Policy& policy = round.policy;
    if (!policy.memory.enabled) return {};
    const auto is_hurried = [&](const Pod* pod) {
      return pod->usage.memory >= kWorthHurrying &&
             (pod->ending == Ending::killed ||
              (pod->ending == Ending::exiting && memory_is_short(round.snapshot, *pod, policy.memory.hold_at)));
    };
    Plan plan;
    const std::vector<const Pod*> pods = round.snapshot.batch_pods();
    bool lifts_the_group = false;
    for (const Pod* pod : pods) {
      plan.prerecord.push_back({Target::of(*pod), Knob::cpu_limit});
      if (!is_hurried(pod)) continue;
      plan.suspensions.push_back({Target::of(*pod), Knob::cpu_priority});
      plan.suspensions.push_back({Target::of(*pod), Knob::cpu_limit});
      if (pod->qos_class == QosClass::best_effort &&
          policy.settings.of<Suppression>().means == Suppression::Means::quota) {
        plan.suspensions.push_back({Target::best_effort_group(), Knob::cpu_limit});
      }
      lifts_the_group = lifts_the_group || pod->in_batch_group;
    }
    if (!lifts_the_group) return plan;

    plan.suspensions.push_back({Target::root_group(), Knob::cpu_priority});
    plan.suspensions.push_back({Target::best_effort_group(), Knob::cpu_priority});
    for (const Pod* pod : pods) {
      if (!pod->in_batch_group || pod->ending != Ending::no) continue;
      plan.writes.push_back({Target::of(*pod), Knob::cpu_limit, kLeastCpuLimit,
                             "batch's priority is lifted only for a job that is freeing its memory", Lifetime::leased});
    }
    return plan;
  }
};

template StrategyHooks hooks_of<ExitPriority>();

}  // namespace sublet::strategies
