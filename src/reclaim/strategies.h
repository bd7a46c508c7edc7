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

}  // namespace sublet::reclaim
