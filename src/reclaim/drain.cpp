#include "reclaim/strategies.h"

namespace sublet::reclaim {

Plan plan_drain(const Snapshot& snapshot, const Policy& policy, Carryover&) {
  if (!policy.drain) return {};
  Plan plan;
  for (const Pod& pod : snapshot.pods) {
    if (!pod.borrows() || pod.ending != Ending::no) continue;
    if (pod.eviction == EvictionRequest::refused) {
      plan.skips.push_back({Target::of(pod), std::nullopt,
                            fmt::format("the drain waits: the eviction of {} was refused", to_string(pod.name)),
                            Skip::Kind::failed});
    } else {
      plan.evictions.push_back({pod.name, "drain", pod.grace_period.value_or(policy.memory.grace_period),
                                "the node has stopped lending, and this pod requests a lent resource"});
    }
  }
  return plan;
}

}  // namespace sublet::reclaim
