#include "agent/decide.h"

#include "qos/strategies.h"
#include "reclaim/strategies.h"

namespace sublet::agent {
namespace {

using Strategy = Plan (*)(const Snapshot&, const Policy&, Carryover&);

constexpr Strategy kStrategies[] = {
    reclaim::plan_lending,          //
    qos::plan_batch_priority,       //
    qos::plan_batch_limits,         //
    qos::plan_cpu_cap,              //
    qos::plan_exit_priority,        //
    reclaim::plan_cache_reclaim,    //
    reclaim::plan_memory_hold,      //
    reclaim::plan_memory_eviction,  //
    reclaim::plan_limit_eviction,
};

}  // namespace

Decision decide(const Snapshot& snapshot, const std::optional<Policy>& policy, Carryover carryover) {
  std::vector<Plan> proposals{qos::plan_pool_limit(snapshot)};
  if (!policy) {
    proposals.push_back({.skips = {{.reason = "there is no policy, so nothing is lent, limited or taken back"}}});
    return {merge(std::move(proposals))};
  }
  for (const Strategy strategy : kStrategies) proposals.push_back(strategy(snapshot, *policy, carryover));
  return {merge(std::move(proposals)), std::move(carryover)};
}

}  // namespace sublet::agent
