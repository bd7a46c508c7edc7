#include "agent/decide.h"

#include <algorithm>

#include "numa/strategies.h"
#include "qos/strategies.h"
#include "reclaim/eviction/manager.h"
#include "reclaim/strategies.h"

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

void propose(std::vector<Plan>& proposals, const Snapshot& snapshot, const Policy& policy, Carryover& carryover,
             const std::function<void(Step)>& finished) {
  const std::optional<Bytes> unpromised =
      proposals.emplace_back(numa::plan_numa(snapshot, policy, carryover)).numa.most_lendable;
  finished(Step::values);
  Bytes& lendable = proposals.emplace_back(reclaim::plan_lending(snapshot, policy, carryover)).lendable.memory;
  lendable = std::min(lendable, unpromised.value_or(lendable));
  finished(Step::reclaim);
  for (const Strategy strategy : kBatchStrategies) {
    proposals.push_back(strategy(snapshot, policy, carryover));
    qos::extend_to_containers(proposals.back(), snapshot);
  }
  qos::fit_caps_to_group(proposals, snapshot, carryover.suppression);
  for (const Strategy strategy : kNodeStrategies) proposals.push_back(strategy(snapshot, policy, carryover));
  finished(Step::values);
  proposals.push_back(reclaim::plan_evictions(snapshot, policy, proposals, carryover.eviction));
  finished(Step::reclaim);
}

}  // namespace

bool has_batch_to_guard(const Snapshot& snapshot, const Carryover& carryover) {
  return !snapshot.node.is_exempt && std::ranges::any_of(snapshot.pods, [&](const Pod& pod) {
    return snapshot.lends_to(pod) || (pod.is_batch() && (snapshot.node.pool || carryover.guarded.contains(pod.uid)));
  });
}

Decision decide(const Snapshot& snapshot, const std::optional<Policy>& policy, Carryover carryover,
                const std::function<void(Step)>& finished) {
  std::vector<Plan> proposals;
  proposals.reserve(std::size(kBatchStrategies) + std::size(kNodeStrategies) + 6);
  proposals.push_back(qos::plan_pool_limit(snapshot));
  const bool drained = policy && policy->drain && !snapshot.has_borrowers();
  if (policy) {
    carryover.guard = guard_from(*policy);
    carryover.guarded.clear();
  } else {
    proposals.push_back(reclaim::plan_latecomers(snapshot, carryover));
    for (const Pod& pod : snapshot.pods) {
      if (carryover.had_policy && pod.is_batch()) carryover.guarded.insert(pod.uid);
    }
  }
  carryover.had_policy = policy && !policy->drain;
  if (policy && !drained) {
    carryover.last_borrowers.reset();
    propose(proposals, snapshot, *policy, carryover, finished);
  } else if (!policy && has_batch_to_guard(snapshot, carryover)) {
    proposals.push_back(
        {.skips = {{.reason = "there is no policy, so nothing is lent, and batch is guarded until it ends"}}});
    propose(proposals, snapshot, carryover.guard, carryover, finished);
  } else {
    proposals.push_back({.skips = {{.reason = fmt::format("{}, so nothing is lent, limited or taken back",
                                                          drained ? "the node is drained" : "there is no policy")}}});
    carryover = {.last_borrowers = drained ? std::nullopt : std::move(carryover.last_borrowers),
                 .guard = std::move(carryover.guard),
                 .lending = std::move(carryover.lending)};
  }
  Plan plan = merge(std::move(proposals));
  finished(Step::values);
  reclaim::add_offer(plan, snapshot, policy, carryover);
  finished(Step::reclaim);
  return {std::move(plan), std::move(carryover)};
}

}  // namespace sublet::agent
