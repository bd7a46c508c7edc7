#include "strategies/qos.h"

namespace sublet::strategies {

// The group may hold pods that are not batch, such as kube-proxy. It takes four runaway pods to leave them none.
Plan plan_process_limit(const Snapshot& snapshot, const Policy& policy, StrategyState&) {
  const std::optional<std::int64_t> most = snapshot.node.most_tasks;
  if (!policy.bounds_processes || !most) return {};
  if (!snapshot.node.kernel.process_limit) {
    return {.skips = {{Target::best_effort_group(), Knob::process_limit, "its cgroup lacks the pids controller"}}};
  }
  Plan plan;
  plan.writes.push_back({Target::best_effort_group(), Knob::process_limit, Number{*most / 2},
                         fmt::format("batch may have half of the node's {} processes and threads", *most)});
  const std::string reason =
      fmt::format("a batch pod may have an eighth of the node's {} processes and threads", *most);
  for (const Pod* pod : snapshot.batch_pods()) {
    // A plain host's group holds batch alone.
    if (!pod->in_batch_group) plan.writes.push_back({Target::of(*pod), Knob::process_limit, Number{*most / 8}, reason});
  }
  return plan;
}

}  // namespace sublet::strategies
