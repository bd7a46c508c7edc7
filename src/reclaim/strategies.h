#pragma once

#include "model/carryover.h"
#include "model/plan.h"
#include "model/policy.h"
#include "model/snapshot.h"

namespace sublet::reclaim {

// Capacity, less a margin and all that is not batch.
Plan plan_lending(const Snapshot& snapshot, const Policy& policy, Carryover& carryover);

// The steps of taking memory back, cheapest first.
Plan plan_cache_reclaim(const Snapshot& snapshot, const Policy& policy, Carryover& carryover);
Plan plan_memory_hold(const Snapshot& snapshot, const Policy& policy, Carryover& carryover);
Plan plan_memory_eviction(const Snapshot& snapshot, const Policy& policy, Carryover& carryover);

// The kernel cannot put a limit on a pod that is already past it, so such a pod is evicted.
Plan plan_limit_eviction(const Snapshot& snapshot, const Policy& policy, Carryover& carryover);

// On Kubernetes, hard limits for the BestEffort group and for each batch pod outside it, whatever their own.
Plan plan_memory_bounds(const Snapshot& snapshot, const Policy& policy, Carryover& carryover);

// Evicts every pod that requests a lent resource, if the policy says to drain.
Plan plan_drain(const Snapshot& snapshot, const Policy& policy, Carryover& carryover);

// For a node that has lost its policy. Its offer must still cover the pods that it has, so the scheduler can give the
// place of one that finishes to another, which would then run with no limits. This evicts those.
Plan plan_latecomers(const Snapshot& snapshot, Carryover& carryover);

inline constexpr std::string_view kDrainPlugin = "drain";

// What the Node's status should offer to the scheduler, given the merged plan. It is never less than pods have
// borrowed, since a kubelet that restarts kills those that no longer fit. It falls at once and rises slowly.
Resources decide_offer(const Snapshot& snapshot, const std::optional<Policy>& policy, const Plan& plan,
                       Carryover& carryover);

}  // namespace sublet::reclaim
