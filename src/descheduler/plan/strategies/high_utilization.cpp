#include "descheduler/plan/strategies/utilization.h"

namespace sublet::descheduler {

// Packs pods, by emptying the nodes that are little used.
struct HighUtilization {
  Thresholds thresholds;
  std::int64_t spared_nodes = 0;  // More than this many must be underutilized.
  bool only_requesters = false;

  void read(Arguments& arguments) {
    thresholds.low = read_percentages(required_thresholds(arguments["thresholds"]));
    set_if_given(spared_nodes, read_count(arguments["numberOfNodes"]));
    read_excluded_namespaces(arguments);
    only_requesters = !read_choices(arguments["evictionModes"], {"OnlyThresholdingResources"}).empty();
  }

  void run(StrategyContext& context) const {
    Utilization usage(context.cluster_index, context.nodes, thresholds, {"cpu", "memory", "pods"});
    std::vector<NodeState*> sources;
    for (NodeState* node : context.nodes) {
      if (usage.is_low(*node)) {
        sources.push_back(node);
        continue;
      }
      context.spare_all(node, "its node is not underutilized");
      if (!node->node->cordoned) usage.add_receiver(*node);
    }
    if (std::ssize(sources) <= spared_nodes) {
      return context.spare_all(nullptr, "{} nodes are underutilized, and more than {} must be", sources.size(),
                               spared_nodes);
    }
    usage.sort(sources, 1);
    for (const PodState* pod : context.arrivals()) {
      if (usage.receives(*pod->destination)) usage.take_room(usage.requests_of(*pod));
    }
    const Aim aim{[&](const NodeState& node) { return usage.receives(node); }};
    for (const NodeState* source : sources) {
      const auto reason = [&] {
        return fmt::format("{} is underutilized: {}", source->node->name, usage.describe_low(*source));
      };
      for (PodState* pod : context.candidates(*source)) {
        const Figures requests = usage.requests_of(*pod);
        if (!usage.has_room()) {
          context.spare(*pod, "the busier nodes have no room left");
        } else if (only_requesters && !usage.lists_any_of(requests)) {
          context.spare(*pod, "it requests none of the resources that have thresholds");
        } else if (!usage.tolerates_a_receiver(*pod)) {
          context.spare(*pod, "it tolerates the taints of no busier node");
        } else if (context.evict(*pod, reason, aim)) {
          usage.take_room(requests);
        }
      }
    }
  }
};

template void read_strategy<HighUtilization>(Arguments);

}  // namespace sublet::descheduler
