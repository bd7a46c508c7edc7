// LowNodeUtilization spreads pods out, and HighNodeUtilization packs them.

#include <algorithm>
#include <cmath>

#include "descheduler/plan/strategies/gauges.h"
#include "descheduler/plan/strategies/strategies.h"

namespace sublet::descheduler {
namespace {

using Source = LowUtilization::Source;

constexpr Units kWholeQuery{1'000'000};

// The nodes that are to take pods, and how much they can take.
class Receivers {
 public:
  explicit Receivers(ClusterIndex& cluster_index)
      : cluster_index_(cluster_index), is_member_(cluster_index.nodes.size()) {}

  void add(const Gauge& gauge, const Scale& scale) {
    is_member_[gauge.node->index] = true;
    members_.push_back(gauge.node->index);
    room.add(scale.room_of(gauge), 1);
  }

  [[nodiscard]] std::int64_t size() const { return std::ssize(members_); }
  [[nodiscard]] bool contains(const NodeState& node) const { return is_member_[node.index]; }

  bool welcome(const PodState& pod) {
    const auto [entry, is_new] = tolerant_.try_emplace(pod.pod->placement.get());
    if (is_new) {
      const Reach& reach = cluster_index_.reach(*entry->first);
      entry->second = std::ranges::any_of(members_, [&](std::size_t index) { return reach.tolerated[index]; });
    }
    return entry->second;
  }

  Room room;

 private:
  ClusterIndex& cluster_index_;
  std::vector<bool> is_member_;
  std::vector<std::size_t> members_;
  std::unordered_map<const cluster::Placement*, bool> tolerant_;
};

// Reads nodes and pods from the source that the policy names.
class Meter {
 public:
  Meter(const LowUtilization& arguments, const Scale& scale, const cluster::Measurements& measured)
      : arguments_(arguments), scale_(scale), measured_(measured) {}

  [[nodiscard]] std::optional<Gauge> read(NodeState& node) const {
    Gauge gauge = scale_.by_requests(node);
    if (arguments_.source == Source::requests) return gauge;
    if (arguments_.source == Source::prometheus) {
      const auto answer = measured_.queries.find(arguments_.query);
      if (answer == measured_.queries.end() || !answer->second.contains(node.node->name)) return std::nullopt;
      const double used = answer->second.at(node.node->name) * static_cast<double>(kWholeQuery.count);
      return Gauge{&node, {Units{std::llround(used)}}, {kWholeQuery}};
    }
    const auto found = measured_.nodes.find(node.node->name);
    if (found == measured_.nodes.end()) return std::nullopt;
    // Pods that are on their way out still show in the node's use.
    cluster::Use use = found->second;
    for (const PodState* pod : node.pods) {
      const auto going = pod->stays() ? measured_.pods.end() : measured_.pods.find(pod->pod->full_name());
      if (going == measured_.pods.end()) continue;
      use = {at_least_zero(use.cpu - going->second.cpu), at_least_zero(use.memory - going->second.memory)};
    }
    scale_.measure(gauge.used, use);
    return gauge;
  }

  [[nodiscard]] std::optional<Figures> read(const PodState& pod) const {
    Figures figures = scale_.requests_of(pod);
    if (arguments_.source != Source::metrics_api) return figures;
    const auto found = measured_.pods.find(pod.pod->full_name());
    if (found == measured_.pods.end()) return std::nullopt;
    scale_.measure(figures, found->second);
    return figures;
  }

 private:
  const LowUtilization& arguments_;
  const Scale& scale_;
  const cluster::Measurements& measured_;
};

void rank(std::vector<Gauge*>& gauges, const Scale& scale, double direction) {
  std::vector<std::pair<double, Gauge*>> ranked;
  ranked.reserve(gauges.size());
  for (Gauge* gauge : gauges) ranked.emplace_back(direction * scale.score(*gauge), gauge);
  std::ranges::sort(ranked);  // Gauges lie in the order of their nodes' names.
  std::ranges::transform(ranked, gauges.begin(), &std::pair<double, Gauge*>::second);
}

struct Spreading {
  const LowUtilization& arguments;
  StrategyContext& context;
  const Scale& scale;
  const Meter& meter;
  Receivers& receivers;
  std::vector<Gauge*> by_node;

  // The replacement for an earlier strategy's victim.
  void expect(const PodState& pod) {
    const std::optional<Figures> use = meter.read(pod);
    if (!use || !context.sees(pod.destination)) return;
    by_node[pod.destination->index]->add(*use, 1);
    if (receivers.contains(*pod.destination)) receivers.room.add(*use, -1);
  }

  void relieve(Gauge& source) {
    // A query says nothing of single pods, so it cannot tell when enough have gone.
    const Limit most = arguments.source == Source::prometheus ? arguments.per_node.value_or(1) : arguments.per_node;
    std::int64_t taken = 0;
    for (PodState* pod : context.candidates(*source.node)) {
      if (!has_shortfall(scale.room_of(source))) {
        context.spare(*pod, "other pods go first, and bring its node down to the target");
      } else if (receivers.room.is_spent()) {
        context.spare(*pod, "the underutilized nodes have no room left");
      } else if (most && taken >= *most) {
        context.spare(*pod, "the strategy takes at most {} from a node", *most);
      } else if (!receivers.welcome(*pod)) {
        context.spare(*pod, "it tolerates the taints of no underutilized node");
      } else if (move(*pod, source)) {
        ++taken;
      }
    }
  }

  bool move(PodState& pod, Gauge& source) {
    const std::optional<Figures> use = meter.read(pod);
    if (!use) return context.spare(pod, "it has no metrics");
    // Else the pod would only make another node the fullest, and be moved back.
    const double peak = scale.peak(source);
    const auto is_better = [&](const NodeState& node) { return scale.peak(*by_node[node.index], *use) < peak; };
    const auto reason = [&] {
      return fmt::format("{} is overutilized: {}", pod.pod->node, scale.describe_high(source));
    };
    if (!context.evict(pod, reason, {is_better})) return false;
    source.add(*use, -1);
    receivers.room.add(*use, -1);
    if (pod.destination != nullptr) by_node[pod.destination->index]->add(*use, 1);
    return true;
  }
};

}  // namespace

void run(const LowUtilization& arguments, StrategyContext& context) {
  Scale scale = arguments.source == Source::prometheus
                    ? Scale(context.cluster_index, arguments.thresholds, {})
                    : Scale(context.cluster_index, arguments.thresholds, {"cpu", "memory", "pods"});
  const Meter meter(arguments, scale, context.cluster_index.snapshot.measurements);
  std::vector<Gauge> gauges;
  for (NodeState* node : context.nodes) {
    auto gauge = meter.read(*node);
    if (!gauge)
      return context.note(fmt::format("there are no metrics for {}, so nothing is evicted", node->node->name));
    gauges.push_back(std::move(*gauge));
  }
  scale.centre_on(gauges);

  Receivers receivers(context.cluster_index);
  std::vector<Gauge*> sources;
  for (Gauge& gauge : gauges) {
    if (scale.is_low(gauge) && !gauge.node->node->cordoned) {
      receivers.add(gauge, scale);
    } else if (scale.is_high(gauge)) {
      sources.push_back(&gauge);
      continue;
    }
    context.spare_all(gauge.node, "its node is not overutilized");
  }
  if (receivers.size() <= arguments.spared_nodes) {
    return context.spare_all(nullptr, "{} nodes are underutilized, and more than {} must be", receivers.size(),
                             arguments.spared_nodes);
  }
  rank(sources, scale, -1);
  // Arrivals go on copies, so that they make no source shed more.
  std::vector<Gauge> expected = gauges;
  Spreading spreading{arguments, context,   scale,
                      meter,     receivers, std::vector<Gauge*>(context.cluster_index.nodes.size())};
  for (Gauge& gauge : expected) spreading.by_node[gauge.node->index] = &gauge;
  for (const PodState* pod : context.arrivals()) spreading.expect(*pod);
  for (Gauge* source : sources) spreading.relieve(*source);
}

void run(const HighUtilization& arguments, StrategyContext& context) {
  const Thresholds thresholds{arguments.thresholds};
  const Scale scale(context.cluster_index, thresholds, {"cpu", "memory", "pods"});
  std::vector<Gauge> gauges;
  gauges.reserve(context.nodes.size());
  for (NodeState* node : context.nodes) gauges.push_back(scale.by_requests(*node));

  Receivers receivers(context.cluster_index);
  std::vector<Gauge*> sources;
  for (Gauge& gauge : gauges) {
    if (scale.is_low(gauge)) {
      sources.push_back(&gauge);
      continue;
    }
    context.spare_all(gauge.node, "its node is not underutilized");
    if (!gauge.node->node->cordoned) receivers.add(gauge, scale);
  }
  if (std::ssize(sources) <= arguments.spared_nodes) {
    return context.spare_all(nullptr, "{} nodes are underutilized, and more than {} must be", sources.size(),
                             arguments.spared_nodes);
  }
  rank(sources, scale, 1);
  for (const PodState* pod : context.arrivals()) {
    if (receivers.contains(*pod->destination)) receivers.room.add(scale.requests_of(*pod), -1);
  }
  const Aim aim{[&](const NodeState& node) { return receivers.contains(node); }};
  for (const Gauge* source : sources) {
    const auto reason = [&] {
      return fmt::format("{} is underutilized: {}", source->node->node->name, scale.describe_low(*source));
    };
    for (PodState* pod : context.candidates(*source->node)) {
      const Figures requests = scale.requests_of(*pod);
      if (receivers.room.is_spent()) {
        context.spare(*pod, "the busier nodes have no room left");
      } else if (arguments.only_requesters && !scale.lists_any_of(requests)) {
        context.spare(*pod, "it requests none of the resources that have thresholds");
      } else if (!receivers.welcome(*pod)) {
        context.spare(*pod, "it tolerates the taints of no busier node");
      } else if (context.evict(*pod, reason, aim)) {
        receivers.room.add(requests, -1);
      }
    }
  }
}

}  // namespace sublet::descheduler
