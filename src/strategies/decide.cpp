#include "strategies/decide.h"

#include <algorithm>

#include "strategies/eviction/manager.h"
#include "strategies/numa/placing.h"
#include "strategies/qos.h"
#include "strategies/reclaim.h"

namespace sublet::strategies {
namespace {

using Strategy = Plan (*)(const Snapshot&, const Policy&, StrategyState&);

// What these say of a pod's quota is carried down to its containers.
constexpr Strategy kBatchStrategies[] = {
    plan_batch_priority,  //
    plan_batch_limits,    //
    plan_suppression,     //
    plan_cpu_cap,         //
    plan_exit_priority,   //
    plan_memory_bounds,   //
    plan_cache_reclaim,   //
    plan_left_behind,     //
    plan_memory_hold,
};

constexpr Strategy kNodeStrategies[] = {
    plan_cpu_burst,        //
    plan_memory_qos,       //
    plan_advice_faults,    //
    plan_latency_faults,   //
    plan_system_settings,  //
    plan_block_io,         //
    plan_disk_cap,         //
    plan_process_limit,    //
    plan_cache_protection,
};

void propose(Plan& plan, const Snapshot& snapshot, const Policy& policy, StrategyState& strategy_state,
             const StepObserver& finished) {
  plan.needs.watches_memory = policy.memory.enabled;
  plan.add(numa::plan_numa(snapshot, policy, strategy_state));
  finished("values");
  plan.add(plan_lending(snapshot, policy, strategy_state));
  plan.lendable.memory = std::min(plan.lendable.memory, plan.numa.most_lendable.value_or(plan.lendable.memory));
  finished("reclaim");
  for (const Strategy strategy : kBatchStrategies) {
    Plan proposal = strategy(snapshot, policy, strategy_state);
    extend_to_containers(proposal, snapshot);
    plan.add(std::move(proposal));
  }
  fit_caps_to_group(plan, snapshot);
  for (const Strategy strategy : kNodeStrategies) plan.add(strategy(snapshot, policy, strategy_state));
  finished("values");
  plan.add(plan_evictions(snapshot, policy, plan, strategy_state.eviction));
  finished("reclaim");
}

// Batch that started under a policy still runs, and is held to `strategy_state.guard` should that policy have gone.
bool has_batch_to_guard(const Snapshot& snapshot, const StrategyState& strategy_state) {
  return !snapshot.node.is_exempt && std::ranges::any_of(snapshot.pods, [&](const Pod& pod) {
    return snapshot.lends_to(pod) ||
           (pod.is_batch() && (snapshot.node.pool || strategy_state.guarded.contains(pod.uid)));
  });
}

// A pod or container that has yet to start gets its values when it does.
bool is_pending(const Target& target, const Snapshot& snapshot) {
  const Pod* pod = target.kind >= Target::Kind::pod ? snapshot.find(target.pod) : nullptr;
  if (pod == nullptr) return false;
  const auto container = std::ranges::find(pod->containers, target.container, &Container::name);
  return pod->is_pending || (container != pod->containers.end() && container->is_pending);
}

}  // namespace

Decision decide(const Snapshot& snapshot, const std::optional<Policy>& policy, StrategyState strategy_state,
                const StepObserver& finished) {
  // What was decided beside another product's agent never happened, so tolerances and caps start afresh.
  if (strategy_state.had_foreign_agent && !snapshot.node.has_foreign_agent()) {
    strategy_state = {.guard = std::move(strategy_state.guard), .lending = std::move(strategy_state.lending)};
  }
  Plan plan{.skips = snapshot.problems};
  plan.add(plan_pool_limit(snapshot));
  const bool drained = policy && policy->drain && !snapshot.has_borrowers();
  if (policy) {
    strategy_state.guard = guard_from(*policy);
    strategy_state.guarded.clear();
  } else {
    plan.add(plan_latecomers(snapshot, strategy_state));
    for (const Pod& pod : snapshot.pods) {
      if (strategy_state.had_policy && pod.is_batch()) strategy_state.guarded.insert(pod.uid);
    }
  }
  strategy_state.had_policy = policy && !policy->drain;
  if (policy && !drained) {
    strategy_state.last_borrowers.reset();
    propose(plan, snapshot, *policy, strategy_state, finished);
  } else if (!policy && has_batch_to_guard(snapshot, strategy_state)) {
    plan.skips.push_back({.reason = "there is no policy, so nothing is lent, and batch is guarded until it ends"});
    propose(plan, snapshot, strategy_state.guard, strategy_state, finished);
  } else {
    plan.skips.push_back({.reason = fmt::format("{}, so nothing is lent, limited or taken back",
                                                drained ? "the node is drained" : "there is no policy")});
    strategy_state = {.last_borrowers = drained ? std::nullopt : std::move(strategy_state.last_borrowers),
                      .guard = std::move(strategy_state.guard),
                      .lending = std::move(strategy_state.lending)};
  }
  strategy_state.had_foreign_agent = snapshot.node.has_foreign_agent();
  plan.offer = plan_offer(snapshot, policy, plan, strategy_state);
  finished("reclaim");
  std::erase_if(plan.writes, [&](const Write& write) { return is_pending(write.target, snapshot); });
  plan = merge(std::move(plan));
  finished("values");
  return {std::move(plan), std::move(strategy_state)};
}

}  // namespace sublet::strategies
