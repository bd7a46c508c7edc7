#include "reclaim/strategies.h"

namespace sublet::reclaim {
namespace {

void evict(Plan& plan, const Pod& pod, const Policy& policy, const char* reason) {
  if (!pod.borrows() || pod.ending != Ending::no) return;
  if (pod.eviction == EvictionRequest::refused) {
    plan.skips.push_back({Target::of(pod), std::nullopt,
                          fmt::format("the drain waits: the eviction of {} was refused", to_string(pod.name)),
                          Skip::Kind::failed});
    return;
  }
  const Duration longest = longest_wait_for(pod, policy);
  plan.evictions.push_back(
      {pod.name, std::string(kDrainPlugin), std::min(pod.grace_period.value_or(longest), longest), reason});
}

}  // namespace

Plan plan_drain(const Snapshot& snapshot, const Policy& policy, Carryover&) {
  if (!policy.drain) return {};
  Plan plan;
  for (const Pod& pod : snapshot.pods) {
    evict(plan, pod, policy, "the node has stopped lending, and this pod requests a lent resource");
  }
  return plan;
}

Plan plan_latecomers(const Snapshot& snapshot, Carryover& carryover) {
  auto& earlier = carryover.last_borrowers;
  if (!earlier) {
    earlier.emplace();
    for (const Pod& pod : snapshot.pods) {
      if (pod.borrows()) earlier->insert(pod.uid);
    }
  }
  if (!snapshot.has_borrowers()) return {};
  Plan plan;
  for (const Pod& pod : snapshot.pods) {
    if (!earlier->contains(pod.uid)) evict(plan, pod, {}, "it was placed after the node had stopped lending");
  }
  return plan;
}

}  // namespace sublet::reclaim
