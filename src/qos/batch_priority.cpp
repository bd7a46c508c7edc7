#include "qos/shares.h"
#include "qos/strategies.h"

namespace sublet::qos {
namespace {

void lower(Plan& plan, const Target& target, Shares weight, const Snapshot& snapshot, const Policy& policy) {
  if (policy.cpu.batch_priority == BatchPriority::weight) {
    plan.writes.push_back({target, Knob::cpu_priority, weight, "batch runs at a low CPU weight"});
  } else if (snapshot.node.kernel.cpu_idle) {
    plan.writes.push_back({target, Knob::cpu_priority, Idle{}, "batch runs at idle CPU priority"});
  } else {
    plan.writes.push_back({target, Knob::cpu_priority, kFewestShares, "batch runs at the lowest CPU weight"});
    plan.skips.push_back({target, Knob::cpu_priority, "cpu.idle needs Linux 5.15: replaced by the lowest weight"});
  }
}

}  // namespace

Plan plan_batch_priority(const Snapshot& snapshot, const Policy& policy, Carryover&) {
  if (policy.cpu.batch_priority == BatchPriority::unchanged) return {};
  Plan plan;
  if (const auto& pool = snapshot.node.pool) {
    lower(plan, Target::best_effort_group(), kFewestShares, snapshot, policy);
    // Priority ranks only siblings: to yield to the rest of the machine, the pool itself must be low.
    if (!pool->shares_cpu_with_services) {
      lower(plan, Target::root_group(), kFewestShares, snapshot, policy);
    } else {
      plan.skips.push_back({Target::root_group(), Knob::cpu_priority,
                            "services share the pool, so batch yields only to those: the CPU cap guards the others"});
    }
  }
  for (const Pod* pod : snapshot.batch_pods()) {
    if (pod->in_batch_group) continue;
    lower(plan, Target::of(*pod), shares_for(pod->lent.requests.cpu.value_or(0_mcpu)), snapshot, policy);
    if (snapshot.node.pool) {
      plan.skips.push_back({Target::of(*pod), Knob::cpu_priority,
                            "it yields only to the groups beside it: the CPU cap guards services elsewhere"});
    }
  }
  return plan;
}

}  // namespace sublet::qos
