#include <algorithm>
#include <cmath>

#include "descheduler/plan/strategies/utilization.h"

namespace sublet::descheduler {

// Spreads pods out, from the nodes that are much used to those that are little used.
struct LowUtilization {
  // The name under which a Prometheus query's value is given thresholds.
  static constexpr std::string_view kQueriedResource = "MetricResource";
  static constexpr Units kWholeQuery{1'000'000};

  Thresholds thresholds;
  std::int64_t spared_nodes = 0;  // More than this many must be underutilized.
  Limit per_node;
  bool by_metrics_api = false;  // With neither this nor a query, it goes by requests.
  std::optional<std::string> query;

  void read(Arguments& arguments) {
    const Field low = required_thresholds(arguments["thresholds"]);
    const Field high = required_thresholds(arguments["targetThresholds"]);
    thresholds = read_thresholds(low, high, read_flag(arguments["useDeviationThresholds"]));
    for (const auto& [name, target] : high.entries()) {
      if (low && !thresholds.low.contains(name)) target.fault("it is not in thresholds; add it there");
    }
    set_if_given(spared_nodes, read_count(arguments["numberOfNodes"]));
    read_excluded_namespaces(arguments);
    arguments["evictionLimits"].allow_only({"node"});
    per_node = read_count(arguments["evictionLimits"]["node"]);
    read_source(arguments["metricsUtilization"]);
    arguments.needs.metrics_api |= by_metrics_api;
    if (!query) return;
    arguments.needs.queries.push_back(*query);
    // A query says nothing of single pods, so it cannot tell when enough have gone.
    per_node = per_node.value_or(1);
    if (thresholds.low.size() != 1 || thresholds.low.begin()->first != kQueriedResource)
      low.fault(fmt::format("with Prometheus, the only resource is {}", kQueriedResource));
  }

  void read_source(const Field& field) {
    const Field prometheus = field["prometheus"];
    field.allow_only({"source", "prometheus", "metricsServer"});
    prometheus.allow_only({"query"});
    if (read_flag(field["metricsServer"])) {
      by_metrics_api = true;
      if (field["source"]) field["metricsServer"].fault("it cannot stand beside source; remove it");
    } else if (field) {
      const auto source =
          field["source"].required("source: KubernetesMetrics").one_of({"KubernetesMetrics", "Prometheus"});
      by_metrics_api = source == 0;
      if (source == 1) query = text_of(prometheus["query"].required("query: instance:node_cpu:rate:sum"));
    }
    if (prometheus && !query) prometheus.fault("it needs source: Prometheus");
  }

  // Puts the node's measured use in the place of its requests. False when it has none.
  bool measure(NodeState& node, const cluster::Measurements& measured, Utilization& usage) const {
    if (query) {
      const auto answer = measured.queries.find(*query);
      if (answer == measured.queries.end() || !answer->second.contains(node.node->name)) return false;
      const double used = answer->second.at(node.node->name) * static_cast<double>(kWholeQuery.count);
      usage.of(node) = {{Units{std::llround(used)}}, {kWholeQuery}};
    } else if (by_metrics_api) {
      const auto found = measured.nodes.find(node.node->name);
      if (found == measured.nodes.end()) return false;
      // Pods that are on their way out still show in the node's use.
      cluster::Use use = found->second;
      for (const PodState* pod : node.pods) {
        const auto going = pod->stays() ? measured.pods.end() : measured.pods.find(pod->pod->full_name());
        if (going == measured.pods.end()) continue;
        use = {at_least_zero(use.cpu - going->second.cpu), at_least_zero(use.memory - going->second.memory)};
      }
      usage.measure(usage.of(node).used, use);
    }
    return true;
  }

  void run(StrategyContext& context) const {
    Utilization usage(context.cluster_index, context.nodes, thresholds,
                      query ? std::vector<std::string_view>{} : std::vector<std::string_view>{"cpu", "memory", "pods"});
    for (NodeState* node : context.nodes) {
      if (!measure(*node, context.cluster_index.snapshot.measurements, usage))
        return context.note(fmt::format("there are no metrics for {}, so nothing is evicted", node->node->name));
    }
    usage.centre_on_mean();

    std::vector<NodeState*> sources;
    for (NodeState* node : context.nodes) {
      if (usage.is_low(*node) && !node->node->cordoned) {
        usage.add_receiver(*node);
      } else if (usage.is_high(*node)) {
        sources.push_back(node);
        continue;
      }
      context.spare_all(node, "its node is not overutilized");
    }
    if (usage.receivers() <= spared_nodes) {
      return context.spare_all(nullptr, "{} nodes are underutilized, and more than {} must be", usage.receivers(),
                               spared_nodes);
    }
    usage.sort(sources, -1);
    relieve(sources, usage, context);
  }

  void relieve(const std::vector<NodeState*>& sources, Utilization& usage, StrategyContext& context) const {
    const auto use_of = [&](const PodState& pod) -> std::optional<Figures> {
      Figures figures = usage.requests_of(pod);
      if (!by_metrics_api) return figures;
      const auto& measured = context.cluster_index.snapshot.measurements.pods;
      const auto found = measured.find(pod.pod->full_name());
      if (found == measured.end()) return std::nullopt;
      usage.measure(figures, found->second);
      return figures;
    };
    // Arrivals go on a copy, so that they make no source shed more.
    Utilization expected = usage;
    for (const PodState* pod : context.arrivals()) {
      const std::optional<Figures> use = use_of(*pod);
      if (!use || !context.sees(pod->destination)) continue;
      expected.of(*pod->destination).add(*use, 1);
      if (usage.receives(*pod->destination)) usage.take_room(*use);
    }
    const auto move = [&](PodState& pod) {
      const std::optional<Figures> use = use_of(pod);
      if (!use) return context.spare(pod, "it has no metrics");
      // Else the pod would only make another node the fullest, and be moved back.
      const double peak = usage.peak(usage.of(*pod.node));
      const auto is_better = [&](const NodeState& node) { return usage.peak(expected.of(node), *use) < peak; };
      const auto reason = [&] {
        return fmt::format("{} is overutilized: {}", pod.pod->node, usage.describe_high(*pod.node));
      };
      if (!context.evict(pod, reason, {is_better})) return false;
      usage.of(*pod.node).add(*use, -1);
      usage.take_room(*use);
      if (pod.destination != nullptr) expected.of(*pod.destination).add(*use, 1);
      return true;
    };
    for (const NodeState* source : sources) {
      std::int64_t taken = 0;
      for (PodState* pod : context.candidates(*source)) {
        if (std::ranges::min(usage.room_of(*source)) >= Units{}) {
          context.spare(*pod, "other pods go first, and bring its node down to the target");
        } else if (!usage.has_room()) {
          context.spare(*pod, "the underutilized nodes have no room left");
        } else if (per_node && taken >= *per_node) {
          context.spare(*pod, "the strategy takes at most {} from a node", *per_node);
        } else if (!usage.tolerates_a_receiver(*pod)) {
          context.spare(*pod, "it tolerates the taints of no underutilized node");
        } else if (move(*pod)) {
          ++taken;
        }
      }
    }
  }
};

template void read_strategy<LowUtilization>(Arguments);

}  // namespace sublet::descheduler
