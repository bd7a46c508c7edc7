#include "strategies/cpu/shares.h"
#include "strategies/strategy.h"

namespace sublet::strategies {
namespace {

void lower(Plan& plan, const Target& target, Shares weight, BatchPriority priority, std::string_view why_not_idle) {
  if (priority == BatchPriority::weight) {
    plan.writes.push_back({target, Knob::cpu_priority, weight, "batch runs at a low CPU weight"});
  } else if (why_not_idle.empty()) {
    plan.writes.push_back({target, Knob::cpu_priority, Idle{}, "batch runs at idle CPU priority"});
  } else {
    plan.writes.push_back({target, Knob::cpu_priority, kFewestShares, "batch runs at the lowest CPU weight"});
    plan.skips.push_back({target, Knob::cpu_priority, fmt::format("{}: replaced by the lowest weight", why_not_idle),
                          Skip::Kind::replaced});
  }
}

}  // namespace

// Batch yields the CPU to everything else.
struct LowPriority {
  static Plan propose(const Round& round) {
    const Snapshot& snapshot = round.snapshot;
    const Policy& policy = round.policy;
    const std::string_view old_kernel = snapshot.node.kernel.cpu_idle ? "" : "cpu.idle needs Linux 5.15";
    Plan plan;
    // The kubelet's BestEffort group is never idle: kube-proxy is often in it, and a kubelet may not start beside one.
    if (const auto& pool = snapshot.node.pool; pool && policy.batch_priority != BatchPriority::unchanged) {
      lower(plan, Target::best_effort_group(), kFewestShares, policy.batch_priority, old_kernel);
      // Priority ranks only siblings: to yield to the rest of the machine, the pool itself must be low.
      if (!pool->shares_cpu_with_services) {
        lower(plan, Target::root_group(), kFewestShares, policy.batch_priority, old_kernel);
      } else {
        plan.skips.push_back({Target::root_group(), Knob::cpu_priority,
                              "services share the pool, so batch yields only to those: the CPU cap guards the others"});
      }
    }
    for (const Pod* pod : snapshot.batch_pods()) {
      const BatchPriority priority = pod->overrides.batch_priority.value_or(policy.batch_priority);
      if (pod->in_batch_group || priority == BatchPriority::unchanged) continue;
      if (pod->is_being_made) continue;  // An idle group would refuse the kubelet's weight.
      lower(plan, Target::of(*pod), shares_for(pod->lent.requests.cpu.value_or(0_mcpu)), priority,
            pod->resizing ? "an idle group would refuse the weight that its resize writes" : old_kernel);
      if (snapshot.node.pool) {
        plan.skips.push_back({Target::of(*pod), Knob::cpu_priority,
                              "it yields only to the groups beside it: the CPU cap guards services elsewhere"});
      }
    }
    return plan;
  }
};

template StrategyHooks hooks_of<LowPriority>();

}  // namespace sublet::strategies
