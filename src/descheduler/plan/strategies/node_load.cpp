// Koordinator's LowNodeLoad, by the usage in NodeReports.

#include <algorithm>

#include "descheduler/plan/strategies/utilization.h"
#include "objects/selector_reader.h"

namespace sublet::descheduler {

struct NodePool {
  std::string name;
  Selector nodes;
  Thresholds whole;
  Thresholds production;
  Weights weights;
  std::int64_t hot_rounds = 6;  // In a row, before a node sheds pods.
};

struct NodeLoad {
  std::vector<NodePool> pools;
  std::vector<Selector> pods;  // Any one of them, if there are some.
  std::int64_t spared_nodes = 0;
  std::int64_t report_lifetime_seconds = 180;
  bool needs_fit = true;

  void read(Arguments& arguments);
  void run(StrategyContext& context) const;
};

namespace {

// A pool takes each set of thresholds that it leaves out from the top level.
Thresholds read_load_thresholds(const Field& pool, const Field& top, std::string_view low_key,
                                std::string_view high_key, Remarks remarks) {
  const Field low = pool[low_key] ? pool[low_key] : top[low_key];
  const Field high = pool[high_key] || !top[high_key] ? pool[high_key] : top[high_key];
  if (!low.entries().empty()) std::ignore = high.required("{cpu: 75, memory: 80}");
  Thresholds thresholds = read_thresholds(low, high, read_flag(pool["useDeviationThresholds"]));
  for (const auto& [name, field] : pool[high_key].entries()) {
    if (!thresholds.low.contains(name)) remarks.add(field, fmt::format("has no effect, since {} lacks it", low_key));
  }
  return thresholds;
}

bool lacks_thresholds(const NodePool& pool) { return pool.whole.low.empty() && pool.production.low.empty(); }

// The weights and the anomaly condition stay as `pool` has them, unless `field` gives its own.
NodePool read_pool(const Field& field, const Field& top, NodePool pool, Remarks remarks) {
  pool.nodes = read_selector(field["nodeSelector"]);
  pool.whole = read_load_thresholds(field, top, "lowThresholds", "highThresholds", remarks);
  pool.production = read_load_thresholds(field, top, "prodLowThresholds", "prodHighThresholds", remarks);
  for (const auto& [name, weight] : field["resourceWeights"].entries())
    pool.weights[name] = read_count(weight).value_or(1);
  const Field anomaly = field["anomalyCondition"];
  anomaly.allow_only({"timeout", "consecutiveAbnormalities", "consecutiveNormalities"});
  if (const auto rounds = anomaly["consecutiveAbnormalities"].integer(1, INT32_MAX)) {
    pool.hot_rounds = *rounds == 1 ? 1 : *rounds + 1;
  }
  remarks.add_if_given(anomaly, {"timeout", "consecutiveNormalities"},
                       "has no effect: one cycle that is not hot starts the count again");
  return pool;
}

// Koordinator's classes, each in the order in which pods go.
enum class KoordinatorPriority : std::uint8_t { free, batch, mid, production };
enum class KoordinatorQos : std::uint8_t { best_effort, sensitive, reserved, exclusive };

KoordinatorQos qos_of(const cluster::Pod& pod) {
  if (const std::string* label = find_label(*pod.labels, "koordinator.sh/qosClass")) {
    if (*label == "BE") return KoordinatorQos::best_effort;
    if (*label == "LS") return KoordinatorQos::sensitive;
    if (*label == "LSR") return KoordinatorQos::reserved;
    if (*label == "LSE" || *label == "SYSTEM") return KoordinatorQos::exclusive;
  }
  if (pod.spec->qos_class == QosClass::guaranteed) return KoordinatorQos::reserved;
  return pod.spec->qos_class == QosClass::burstable ? KoordinatorQos::sensitive : KoordinatorQos::best_effort;
}

KoordinatorPriority priority_of(const cluster::Pod& pod) {
  constexpr std::tuple<KoordinatorPriority, std::string_view, std::int64_t> kClasses[] = {
      {KoordinatorPriority::free, "koord-free", 3},
      {KoordinatorPriority::batch, "koord-batch", 5},
      {KoordinatorPriority::mid, "koord-mid", 7},
      {KoordinatorPriority::production, "koord-prod", 9}};
  const std::string* label = find_label(*pod.labels, "koordinator.sh/priority-class");
  for (const auto& [priority, name, thousands] : kClasses) {
    if (label != nullptr ? *label == name : pod.spec->priority.value_or(0) / 1000 == thousands) return priority;
  }
  return qos_of(pod) == KoordinatorQos::best_effort ? KoordinatorPriority::batch : KoordinatorPriority::production;
}

bool is_production(const PodState& pod) { return priority_of(*pod.pod) == KoordinatorPriority::production; }

const cluster::Report* report_of(const NodeState& node, const StrategyContext& context) {
  return cluster::find(context.cluster_index.snapshot.reports, "", node.node->name);
}

// One pool's nodes, judged either by all that they use or by what their production pods use.
class PoolLoad {
 public:
  PoolLoad(const NodeLoad& arguments, const NodePool& pool, const std::vector<NodeState*>& nodes, bool of_production,
           StrategyContext& context)
      : arguments_(arguments),
        pool_(pool),
        nodes_(nodes),
        of_production_(of_production),
        context_(context),
        usage_(context.cluster_index, nodes, of_production ? pool.production : pool.whole, {"memory"}),
        is_hot_(context.cluster_index.nodes.size()) {
    for (const NodeState* node : nodes) usage_.measure(usage_.of(*node).used, use_of(*node));
    usage_.centre_on_mean();
    for (const NodeState* node : nodes) is_hot_[node->index] = usage_.is_high(*node);
  }

  [[nodiscard]] bool is_hot(const NodeState& node) const { return is_hot_[node.index]; }

  // A node that `other` finds hot is no destination.
  void relieve(const PoolLoad& other) {
    std::vector<NodeState*> sources;
    for (NodeState* node : nodes_) {
      if (is_hot(*node)) {
        if (has_been_hot(*node)) sources.push_back(node);
        continue;
      }
      if (!of_production_) context_.spare_all(node, "its node is not over highThresholds");
      if (usage_.is_low(*node) && !node->node->cordoned && !other.is_hot(*node)) usage_.add_receiver(*node);
    }
    for (const PodState* pod : context_.arrivals()) expect(*pod);
    usage_.sort(sources, -1, pool_.weights);
    for (const NodeState* source : sources) {
      if (usage_.receivers() > arguments_.spared_nodes) {
        shed(*source);
      } else {
        context_.spare_all(source, "{} nodes are under lowThresholds, and more than {} must be", usage_.receivers(),
                           arguments_.spared_nodes);
      }
    }
  }

 private:
  // A report may be older than an eviction, so a pod that has gone or is going is taken out of it.
  [[nodiscard]] cluster::Use use_of(const NodeState& node) const {
    const cluster::Report& report = *report_of(node, context_);
    cluster::Use use = of_production_ ? cluster::Use{} : report.node;
    for (const auto& [name, used] : report.pods) {
      const PodState* pod = context_.cluster_index.find(name);
      const bool is_here = pod != nullptr && pod->node == &node && pod->stays();
      const std::int64_t sign = of_production_ ? (is_here && is_production(*pod) ? 1 : 0) : (is_here ? 0 : -1);
      use = {at_least_zero(use.cpu + used.cpu * sign), at_least_zero(use.memory + used.memory * sign)};
    }
    return use;
  }

  // The replacement for an earlier victim.
  void expect(const PodState& pod) {
    if (!usage_.receives(*pod.destination) || (of_production_ && !is_production(pod))) return;
    const cluster::Report* report = report_of(*pod.node, context_);
    Figures use = usage_.requests_of(pod);
    if (report != nullptr && report->pods.contains(pod.pod->full_name()))
      usage_.measure(use, report->pods.at(pod.pod->full_name()));
    usage_.of(*pod.destination).add(use, 1);
    usage_.take_room(use);
  }

  std::int64_t& count_hot_round(const NodeState& node) {
    return context_.count_in_a_row(fmt::format("{}\n{}\n{}", pool_.name, of_production_, node.node->name));
  }

  bool has_been_hot(const NodeState& node) {
    const std::int64_t rounds = count_hot_round(node);
    if (rounds >= pool_.hot_rounds || context_.cluster_index.snapshot.steady) return true;
    context_.spare_all(&node, "its node has been hot for {} of the {} cycles that it must be", rounds,
                       pool_.hot_rounds);
    return false;
  }

  std::vector<std::pair<PodState*, Figures>> candidates_of(const NodeState& source) {
    const cluster::Report& report = *report_of(source, context_);
    std::vector<std::pair<PodState*, Figures>> found;
    for (PodState* pod : context_.candidates(source)) {
      const auto matches = [&](const Selector& selector) { return selector.matches(*pod->pod->labels); };
      const auto use = report.pods.find(pod->pod->full_name());
      if (!arguments_.pods.empty() && std::ranges::none_of(arguments_.pods, matches)) {
        context_.spare(*pod, "it matches none of the podSelectors");
      } else if (use == report.pods.end()) {
        context_.spare(*pod, "its node's report has no usage for it");
      } else if (!of_production_ || is_production(*pod)) {
        usage_.measure(found.emplace_back(pod, usage_.requests_of(*pod)).second, use->second);
      }
    }
    std::ranges::sort(found, {}, [&](const auto& entry) {
      const cluster::Pod& pod = *entry.first->pod;
      const cluster::Template& spec = *pod.spec;
      const double weight = usage_.score({entry.second, usage_.of(source).capacity}, pool_.weights);
      return std::tuple(priority_of(pod), spec.priority.value_or(0), spec.qos_class != QosClass::best_effort,
                        spec.qos_class == QosClass::guaranteed, qos_of(pod), spec.annotations.deletion_cost,
                        spec.annotations.eviction_cost, -weight, -pod.created.value_or(0), entry.first);
    });
    return found;
  }

  void shed(const NodeState& source) {
    for (const auto& [pod, use] : candidates_of(source)) {
      const auto stays_cool = [&](const NodeState& node) {
        return usage_.receives(node) && usage_.peak(usage_.of(node), use) <= 1;
      };
      const auto reason = [&] {
        return fmt::format("{}{} uses {}", of_production_ ? "production on " : "", pod->pod->node,
                           usage_.describe_high(source));
      };
      if (!usage_.has_room()) {
        context_.spare(*pod, "the cool nodes have no room left");
      } else if (!usage_.is_high(source)) {
        context_.spare(*pod, "other pods go first, and cool its node");
      } else if (context_.evict(*pod, reason, {stays_cool, arguments_.needs_fit})) {
        usage_.of(source).add(use, -1);
        usage_.take_room(use);
        if (pod->destination != nullptr) usage_.of(*pod->destination).add(use, 1);
      }
    }
    if (!usage_.is_high(source)) count_hot_round(source) = 0;
  }

  const NodeLoad& arguments_;
  const NodePool& pool_;
  const std::vector<NodeState*>& nodes_;
  bool of_production_;
  StrategyContext& context_;
  Utilization usage_;
  std::vector<bool> is_hot_;  // By node, before any pod was moved.
};

// Files are judged as of their newest report.
UnixSeconds present_of(const cluster::Snapshot& snapshot) {
  UnixSeconds newest = 0;
  for (const auto& report : snapshot.reports) newest = std::max(newest, report->time.value_or(0));
  return snapshot.steady ? newest : snapshot.now;
}

}  // namespace

void NodeLoad::read(Arguments& arguments) {
  const Field& top = arguments.field;
  // Named outright, since the top level is also read as a pool.
  arguments.keys = {"paused",
                    "dryRun",
                    "numberOfNodes",
                    "nodeMetricExpirationSeconds",
                    "evictableNamespaces",
                    "nodeSelector",
                    "podSelectors",
                    "nodeFit",
                    "useDeviationThresholds",
                    "lowThresholds",
                    "highThresholds",
                    "prodLowThresholds",
                    "prodHighThresholds",
                    "resourceWeights",
                    "anomalyCondition",
                    "detectorCacheTimeout",
                    "nodePools"};
  arguments.strategy.namespaces = read_name_filter(arguments["evictableNamespaces"]);
  arguments.strategy.dry_run = read_flag(arguments["dryRun"]);
  set_if_given(spared_nodes, read_count(arguments["numberOfNodes"]));
  set_if_given(report_lifetime_seconds, read_count(arguments["nodeMetricExpirationSeconds"]));
  set_if_given(needs_fit, arguments["nodeFit"].boolean());
  for (const Field& item : arguments["podSelectors"].items()) {
    item.allow_only({"name", "selector"});
    if (item["selector"]) pods.push_back(read_selector(item["selector"]));
  }
  arguments.remarks.add_if_given(top, {"detectorCacheTimeout"},
                                 "has no effect: a node's count lasts from one cycle to the next");

  pools.push_back(read_pool(top, top, {}, arguments.remarks));
  // Only in a pool of its own does Koordinator let a weight be 0.
  for (auto& [name, weight] : pools.front().weights) weight = std::max<std::int64_t>(weight, 1);
  for (const Field& item : arguments["nodePools"].items()) {
    item.allow_only({"name", "nodeSelector", "useDeviationThresholds", "lowThresholds", "highThresholds",
                     "prodLowThresholds", "prodHighThresholds", "resourceWeights", "anomalyCondition"});
    pools.push_back(read_pool(item, top, pools.front(), arguments.remarks));
    pools.back().name = std::to_string(pools.size());
    if (lacks_thresholds(pools.back())) arguments.remarks.add(item, "has no effect, since it has no thresholds");
  }
  std::erase_if(pools, lacks_thresholds);
  if (pools.empty()) arguments.remarks.add(top, "there are no thresholds, so LowNodeLoad does nothing");
  if (read_flag(arguments["paused"])) {
    arguments.remarks.add(arguments["paused"], "LowNodeLoad does nothing");
    pools.clear();
  }
  arguments.needs.node_reports |= !pools.empty();
  if (std::ranges::any_of(pools, [](const NodePool& pool) { return pool.hot_rounds > 1; })) {
    arguments.needs.several_cycles.emplace_back(
        "LowNodeLoad waits for a node to be hot in several cycles, and only one will run; give an interval, or set "
        "anomalyCondition.consecutiveAbnormalities to 1");
  }
}

void NodeLoad::run(StrategyContext& context) const {
  if (pools.empty()) return;
  const UnixSeconds oldest = present_of(context.cluster_index.snapshot) - report_lifetime_seconds;
  std::vector<NodeState*> fresh = context.nodes;
  const std::size_t left_out = std::erase_if(fresh, [&](const NodeState* node) {
    const cluster::Report* report = report_of(*node, context);
    return report == nullptr || !report->time || (report_lifetime_seconds != 0 && *report->time < oldest);
  });
  if (left_out > 0) {
    context.note(
        fmt::format("{} of {} nodes are left out, having no recent usage in a NodeReport; agents need --report-usage",
                    left_out, context.nodes.size()));
  }

  for (const NodePool& pool : pools) {
    std::vector<NodeState*> nodes = fresh;
    std::erase_if(nodes, [&](const NodeState* node) { return !pool.nodes.matches(node->node->labels); });
    PoolLoad whole(*this, pool, nodes, false, context);
    whole.relieve(PoolLoad(*this, pool, nodes, true, context));
    if (!pool.production.low.empty()) PoolLoad(*this, pool, nodes, true, context).relieve(whole);
    // A hot node belongs to the first pool that finds it so.
    std::erase_if(fresh, [&](const NodeState* node) { return whole.is_hot(*node); });
  }
}

template void read_strategy<NodeLoad>(Arguments);

}  // namespace sublet::descheduler
