#include "strategies/decide.h"

#include <algorithm>

#include "strategies/eviction/manager.h"
#include "strategies/numa/placing.h"
#include "strategies/qos.h"
#include "strategies/reclaim.h"

namespace sublet::agent {
namespace {

using Strategy = Plan (*)(const Snapshot&, const Policy&, Carryover&);

// What these say of a pod's quota is carried down to its containers.
constexpr Strategy kBatchStrategies[] = {
    qos::plan_batch_priority,     //
    qos::plan_batch_limits,       //
    qos::plan_suppression,        //
    qos::plan_cpu_cap,            //
    qos::plan_exit_priority,      //
    reclaim::plan_memory_bounds,  //
    reclaim::plan_cache_reclaim,  //
    reclaim::plan_left_behind,    //
    reclaim::plan_memory_hold,
};

constexpr Strategy kNodeStrategies[] = {
    qos::plan_cpu_burst,        //
    qos::plan_memory_qos,       //
    qos::plan_advice_faults,    //
    qos::plan_latency_faults,   //
    qos::plan_system_settings,  //
    qos::plan_block_io,         //
    qos::plan_disk_cap,         //
    qos::plan_process_limit,    //
    qos::plan_cache_protection,
};

void propose(Plan& plan, const Snapshot& snapshot, const Policy& policy, Carryover& carryover,
             const StepObserver& finished) {
  plan.needs.watches_memory = policy.memory.enabled;
  plan.add(numa::plan_numa(snapshot, policy, carryover));
  finished("values");
  plan.add(reclaim::plan_lending(snapshot, policy, carryover));
  plan.lendable.memory = std::min(plan.lendable.memory, plan.numa.most_lendable.value_or(plan.lendable.memory));
  finished("reclaim");
  for (const Strategy strategy : kBatchStrategies) {
    Plan proposal = strategy(snapshot, policy, carryover);
    qos::extend_to_containers(proposal, snapshot);
    plan.add(std::move(proposal));
  }
  qos::fit_caps_to_group(plan, snapshot);
  for (const Strategy strategy : kNodeStrategies) plan.add(strategy(snapshot, policy, carryover));
  finished("values");
  plan.add(reclaim::plan_evictions(snapshot, policy, plan, carryover.eviction));
  finished("reclaim");
}

// Batch that started under a policy still runs, and is held to `carryover.guard` should that policy have gone.
bool has_batch_to_guard(const Snapshot& snapshot, const Carryover& carryover) {
  return !snapshot.node.is_exempt && std::ranges::any_of(snapshot.pods, [&](const Pod& pod) {
    return snapshot.lends_to(pod) || (pod.is_batch() && (snapshot.node.pool || carryover.guarded.contains(pod.uid)));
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

Decision decide(const Snapshot& snapshot, const std::optional<Policy>& policy, Carryover carryover,
                const StepObserver& finished) {
  // What was decided beside another product's agent never happened, so tolerances and caps start afresh.
  if (carryover.had_foreign_agent && !snapshot.node.has_foreign_agent()) {
    carryover = {.guard = std::move(carryover.guard), .lending = std::move(carryover.lending)};
  }
  Plan plan{.skips = snapshot.problems};
  plan.add(qos::plan_pool_limit(snapshot));
  const bool drained = policy && policy->drain && !snapshot.has_borrowers();
  if (policy) {
    carryover.guard = guard_from(*policy);
    carryover.guarded.clear();
  } else {
    plan.add(reclaim::plan_latecomers(snapshot, carryover));
    for (const Pod& pod : snapshot.pods) {
      if (carryover.had_policy && pod.is_batch()) carryover.guarded.insert(pod.uid);
    }
  }
  carryover.had_policy = policy && !policy->drain;
  if (policy && !drained) {
    carryover.last_borrowers.reset();
    propose(plan, snapshot, *policy, carryover, finished);
  } else if (!policy && has_batch_to_guard(snapshot, carryover)) {
    plan.skips.push_back({.reason = "there is no policy, so nothing is lent, and batch is guarded until it ends"});
    propose(plan, snapshot, carryover.guard, carryover, finished);
  } else {
    plan.skips.push_back({.reason = fmt::format("{}, so nothing is lent, limited or taken back",
                                                drained ? "the node is drained" : "there is no policy")});
    carryover = {.last_borrowers = drained ? std::nullopt : std::move(carryover.last_borrowers),
                 .guard = std::move(carryover.guard),
                 .lending = std::move(carryover.lending)};
  }
  carryover.had_foreign_agent = snapshot.node.has_foreign_agent();
  plan.offer = reclaim::plan_offer(snapshot, policy, plan, carryover);
  finished("reclaim");
  std::erase_if(plan.writes, [&](const Write& write) { return is_pending(write.target, snapshot); });
  plan = merge(std::move(plan));
  finished("values");
  return {std::move(plan), std::move(carryover)};
}

}  // namespace sublet::agent
