#pragma once

#include "model/plan.h"
#include "model/settings/policy.h"
#include "model/snapshot.h"
#include "strategies/state.h"

namespace sublet::strategies {

// Capacity, less a margin and all that is not batch.
Plan plan_lending(const Snapshot& snapshot, const Policy& policy, StrategyState& strategy_state);

// The steps of taking memory back, cheapest first. The eviction manager has the last.
Plan plan_cache_reclaim(const Snapshot& snapshot, const Policy& policy, StrategyState& strategy_state);
Plan plan_memory_hold(const Snapshot& snapshot, const Policy& policy, StrategyState& strategy_state);

// Reports the memory that batch has left behind, which no step can take back.
Plan plan_left_behind(const Snapshot& snapshot, const Policy& policy, StrategyState& strategy_state);

// Hard limits for the BestEffort group and for each batch pod outside it, whatever their own.
Plan plan_memory_bounds(const Snapshot& snapshot, const Policy& policy, StrategyState& strategy_state);

// What the Node's status should offer to the scheduler, given what the other strategies have proposed. It is never less
// than pods have borrowed, since a kubelet that restarts kills those that no longer fit. It falls at once and rises
// slowly.
Offer plan_offer(const Snapshot& snapshot, const std::optional<Policy>& policy, const Plan& earlier,
                 StrategyState& strategy_state);

// What pods could request in all, under the names that the Node offers now.
Resources offered_in_all(const Snapshot& snapshot);

}  // namespace sublet::strategies
