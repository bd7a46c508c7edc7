#include "strategies/strategy.h"

namespace sublet::strategies {

// The group may hold pods that are not batch, such as kube-proxy. It takes four runaway pods to leave them none.
struct ProcessLimit {
  static constexpr bool kOutlivesPolicy = true;

  bool enabled = true;

  static void describe(const Schema<ProcessLimit>& spec) {
    spec.section("processes",
                 "Batch may have half of the processes and threads that the kernel allows, and each batch pod an "
                 "eighth. On Kubernetes, the first limit applies to all BestEffort pods together.")
        .field("enabled", &ProcessLimit::enabled, boolean(), "Whether batch has these limits.");
  }

  bool operator==(const ProcessLimit&) const = default;

  [[nodiscard]] Plan propose(const Round& round) const {
    const Snapshot& snapshot = round.snapshot;
    const std::optional<std::int64_t> most = snapshot.node.most_tasks;
    if (!enabled || !most) return {};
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
      if (!pod->in_batch_group)
        plan.writes.push_back({Target::of(*pod), Knob::process_limit, Number{*most / 8}, reason});
    }
    return plan;
  }
};

template StrategyHooks hooks_of<ProcessLimit>();

}  // namespace sublet::strategies
