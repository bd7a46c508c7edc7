#pragma once

#include "model/plan.h"
#include "model/settings/policy.h"
#include "model/snapshot.h"
#include "strategies/state.h"

namespace sublet::strategies {

// The hard limit that --memory-capacity asks for. It comes from a flag, so it needs no policy.
Plan plan_pool_limit(const Snapshot& snapshot);

// Batch yields the CPU to everything else.
Plan plan_batch_priority(const Snapshot& snapshot, const Policy& policy, StrategyState& strategy_state);

// What a batch pod asked of the lent resources becomes its cgroup values.
Plan plan_batch_limits(const Snapshot& snapshot, const Policy& policy, StrategyState& strategy_state);

// A dying process frees its memory on its own CPU time, which busy services would deny it at idle priority. So until
// it has, its priority and quota are suspended, and the batch that shares its group is all but stopped.
Plan plan_exit_priority(const Snapshot& snapshot, const Policy& policy, StrategyState& strategy_state);

// Caps batch while services wait for a CPU or miss their latency objectives because of it, or while it forks wildly.
Plan plan_cpu_cap(const Snapshot& snapshot, const Policy& policy, StrategyState& strategy_state);

// Holds the BestEffort group to the CPU that all else leaves below a threshold, by a quota or a cpuset.
Plan plan_suppression(const Snapshot& snapshot, const Policy& policy, StrategyState& strategy_state);

// The kernel's burst, and quotas that rise while a service is throttled.
Plan plan_cpu_burst(const Snapshot& snapshot, const Policy& policy, StrategyState& strategy_state);

// memory.min, low, high and oom.group, and background reclaim.
Plan plan_memory_qos(const Snapshot& snapshot, const Policy& policy, StrategyState& strategy_state);

// Says which annotations and plugins did not get their way.
Plan plan_advice_faults(const Snapshot& snapshot, const Policy& policy, StrategyState& strategy_state);

// Says which services' latencies cannot be fetched.
Plan plan_latency_faults(const Snapshot& snapshot, const Policy& policy, StrategyState& strategy_state);

Plan plan_system_settings(const Snapshot& snapshot, const Policy& policy, StrategyState& strategy_state);

// Limits batch on each disk while services suffer because of it.
Plan plan_disk_cap(const Snapshot& snapshot, const Policy& policy, StrategyState& strategy_state);

Plan plan_process_limit(const Snapshot& snapshot, const Policy& policy, StrategyState& strategy_state);

// Sets the working cache of a fresh snapshot's services and bounds. It comes before all the strategies, which count
// that cache as use.
void count_working_sets(Snapshot& snapshot, const Policy& policy, WorkingSetState& state);

// memory.low for those working sets, and word of the services that are reading theirs back.
Plan plan_cache_protection(const Snapshot& snapshot, const Policy& policy, StrategyState& strategy_state);

// Batch's weight and fixed limits on each disk.
Plan plan_block_io(const Snapshot& snapshot, const Policy& policy, StrategyState& strategy_state);

// Carries what a proposal says of a pod's CPU quota down to its containers, where the kernel needs that.
void extend_to_containers(Plan& proposal, const Snapshot& snapshot);

// Lowers the caps within the BestEffort group to that group's own quota, where the kernel needs that.
void fit_caps_to_group(Plan& proposals, const Snapshot& snapshot);

}  // namespace sublet::strategies
