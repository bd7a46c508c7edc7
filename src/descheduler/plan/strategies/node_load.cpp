// Koordinator's LowNodeLoad, by the usage in NodeReports.

#include <algorithm>

#include "descheduler/plan/strategies/gauges.h"
#include "descheduler/plan/strategies/strategies.h"

namespace sublet::descheduler {
namespace {

// Koordinator's classes, each in the order in which pods go.
enum class KoordinatorQos : std::uint8_t { free, batch, mid, production };
enum class Service : std::uint8_t { best_effort, sensitive, reserved, exclusive };

Service service_of(const cluster::Pod& pod) {
  if (const std::string* label = find_label(*pod.labels, "koordinator.sh/qosClass")) {
    if (*label == "BE") return Service::best_effort;
    if (*label == "LS") return Service::sensitive;
    if (*label == "LSR") return Service::reserved;
    if (*label == "LSE" || *label == "SYSTEM") return Service::exclusive;
  }
  if (pod.spec->qos_class == QosClass::guaranteed) return Service::reserved;
  return pod.spec->qos_class == QosClass::burstable ? Service::sensitive : Service::best_effort;
}

KoordinatorQos koordinator_qos_of(const cluster::Pod& pod) {
  constexpr std::tuple<KoordinatorQos, std::string_view, std::int64_t> kTiers[] = {
      {KoordinatorQos::free, "koord-free", 3},
      {KoordinatorQos::batch, "koord-batch", 5},
      {KoordinatorQos::mid, "koord-mid", 7},
      {KoordinatorQos::production, "koord-prod", 9}};
  const std::string* label = find_label(*pod.labels, "koordinator.sh/priority-class");
  for (const auto& [qos, name, thousands] : kTiers) {
    if (label != nullptr ? *label == name : pod.spec->priority.value_or(0) / 1000 == thousands) return qos;
  }
  return service_of(pod) == Service::best_effort ? KoordinatorQos::batch : KoordinatorQos::production;
}

// One pool's nodes, judged either by all that they use or by what their production pods use.
class Survey {
 public:
  Survey(const NodeLoad& arguments, const NodeLoad::Pool& pool, bool of_production, StrategyContext& context)
      : arguments_(arguments),
        pool_(pool),
        of_production_(of_production),
        context_(context),
        scale_(context.cluster_index, of_production ? pool.production : pool.whole, {"memory"}),
        by_node_(context.cluster_index.nodes.size()) {}

  void read(const std::map<NodeState*, const cluster::Report*>& reports) {
    gauges_.reserve(reports.size());
    for (const auto& [node, report] : reports) {
      Gauge& gauge = gauges_.emplace_back(scale_.by_requests(*node));
      scale_.measure(gauge.used, use_of(*node, *report));
      by_node_[node->index] = {&gauge, report};
    }
    scale_.centre_on(gauges_);
    for (const Gauge& gauge : gauges_) by_node_[gauge.node->index].is_hot = scale_.is_high(gauge);
  }

  [[nodiscard]] bool is_hot(const NodeState& node) const { return by_node_[node.index].is_hot; }

  // A node that `other` finds hot is no destination.
  void relieve(const Survey& other) {
    std::vector<Gauge*> sources;
    std::int64_t cool = 0;
    for (Gauge& gauge : gauges_) {
      if (is_hot(*gauge.node)) {
        if (has_been_hot(*gauge.node)) sources.push_back(&gauge);
        continue;
      }
      if (!of_production_) context_.spare_all(gauge.node, "its node is not over highThresholds");
      if (!scale_.is_low(gauge) || gauge.node->node->cordoned || other.is_hot(*gauge.node)) continue;
      by_node_[gauge.node->index].is_cool = true;
      room_.add(scale_.room_of(gauge), 1);
      ++cool;
    }
    for (const PodState* pod : context_.arrivals()) expect(*pod);
    std::ranges::stable_sort(sources, std::greater(),
                             [&](const Gauge* gauge) { return scale_.score(*gauge, pool_.weights); });
    for (Gauge* source : sources) {
      if (cool > arguments_.spared_nodes) {
        shed(*source);
      } else {
        context_.spare_all(source->node, "{} nodes are under lowThresholds, and more than {} must be", cool,
                           arguments_.spared_nodes);
      }
    }
  }

 private:
  struct Entry {
    Gauge* gauge = nullptr;
    const cluster::Report* report = nullptr;
    bool is_hot = false;
    bool is_cool = false;
  };

  // A report may be older than an eviction, so a pod that has gone or is going is taken out of it.
  [[nodiscard]] cluster::Use use_of(const NodeState& node, const cluster::Report& report) const {
    cluster::Use use = of_production_ ? cluster::Use{} : report.node;
    for (const auto& [name, used] : report.pods) {
      const PodState* pod = context_.cluster_index.find(name);
      const bool is_here = pod != nullptr && pod->node == &node && pod->stays();
      const std::int64_t sign = of_production_
                                    ? (is_here && koordinator_qos_of(*pod->pod) == KoordinatorQos::production ? 1 : 0)
                                : is_here ? 0
                                          : -1;
      use = {at_least_zero(use.cpu + used.cpu * sign), at_least_zero(use.memory + used.memory * sign)};
    }
    return use;
  }

  // The replacement for an earlier victim.
  void expect(const PodState& pod) {
    const Entry& destination = by_node_[pod.destination->index];
    const cluster::Report* report = cluster::find(context_.cluster_index.snapshot.reports, "", pod.pod->node);
    if (!destination.is_cool || (of_production_ && koordinator_qos_of(*pod.pod) != KoordinatorQos::production)) return;
    Figures use = scale_.requests_of(pod);
    if (report != nullptr && report->pods.contains(pod.pod->full_name()))
      scale_.measure(use, report->pods.at(pod.pod->full_name()));
    destination.gauge->add(use, 1);
    room_.add(use, -1);
  }

  [[nodiscard]] std::string key_of(const NodeState& node) const {
    return fmt::format("{}\n{}\n{}", pool_.name, of_production_, node.node->name);
  }

  bool has_been_hot(const NodeState& node) {
    const std::int64_t rounds = context_.hot_rounds(key_of(node)) + 1;
    context_.set_hot_rounds(key_of(node), rounds);
    if (rounds >= pool_.hot_rounds || context_.cluster_index.snapshot.steady) return true;
    context_.spare_all(&node, "its node has been hot for {} of the {} cycles that it must be", rounds,
                       pool_.hot_rounds);
    return false;
  }

  std::vector<std::pair<PodState*, Figures>> candidates_of(const Gauge& source) {
    const cluster::Report& report = *by_node_[source.node->index].report;
    std::vector<std::pair<PodState*, Figures>> found;
    for (PodState* pod : context_.candidates(*source.node)) {
      const auto matches = [&](const Selector& selector) { return selector.matches(*pod->pod->labels); };
      const auto use = report.pods.find(pod->pod->full_name());
      if (!arguments_.pods.empty() && std::ranges::none_of(arguments_.pods, matches)) {
        context_.spare(*pod, "it matches none of the podSelectors");
      } else if (use == report.pods.end()) {
        context_.spare(*pod, "its node's report has no usage for it");
      } else if (!of_production_ || koordinator_qos_of(*pod->pod) == KoordinatorQos::production) {
        scale_.measure(found.emplace_back(pod, scale_.requests_of(*pod)).second, use->second);
      }
    }
    std::ranges::sort(found, {}, [&](const auto& entry) {
      const cluster::Pod& pod = *entry.first->pod;
      const cluster::Template& spec = *pod.spec;
      const double weight = scale_.score({source.node, entry.second, source.capacity}, pool_.weights);
      return std::tuple(koordinator_qos_of(pod), spec.priority.value_or(0), spec.qos_class != QosClass::best_effort,
                        spec.qos_class == QosClass::guaranteed, service_of(pod), spec.wishes.deletion_cost,
                        spec.wishes.eviction_cost, -weight, -pod.created.value_or(0), entry.first);
    });
    return found;
  }

  void shed(Gauge& source) {
    for (const auto& [pod, use] : candidates_of(source)) {
      if (!scale_.is_high(source) || room_.is_spent()) {
        context_.spare(
            *pod, "{}",
            room_.is_spent() ? "the cool nodes have no room left" : "other pods go first, and cool its node");
        continue;
      }
      const auto stays_cool = [&](const NodeState& node) {
        const Entry& entry = by_node_[node.index];
        return entry.is_cool && scale_.peak(*entry.gauge, use) <= 1;
      };
      const auto reason = [&] {
        return fmt::format("{}{} uses {}", of_production_ ? "production on " : "", pod->pod->node,
                           scale_.describe_high(source));
      };
      if (!context_.evict(*pod, reason, {stays_cool, arguments_.needs_fit})) continue;
      source.add(use, -1);
      room_.add(use, -1);
      if (pod->destination != nullptr) by_node_[pod->destination->index].gauge->add(use, 1);
    }
    if (!scale_.is_high(source)) context_.set_hot_rounds(key_of(*source.node), 0);
  }

  const NodeLoad& arguments_;
  const NodeLoad::Pool& pool_;
  bool of_production_;
  StrategyContext& context_;
  Scale scale_;
  std::vector<Gauge> gauges_;
  std::vector<Entry> by_node_;
  Room room_;
};

// Files are judged as of their newest report.
UnixSeconds present_of(const cluster::Snapshot& snapshot) {
  UnixSeconds newest = 0;
  for (const auto& report : snapshot.reports) newest = std::max(newest, report->time.value_or(0));
  return snapshot.steady ? newest : snapshot.now;
}

}  // namespace

void run(const NodeLoad& arguments, StrategyContext& context) {
  if (arguments.pools.empty()) return;
  const UnixSeconds oldest = present_of(context.cluster_index.snapshot) - arguments.report_lifetime_seconds;
  std::map<NodeState*, const cluster::Report*> fresh;
  for (NodeState* node : context.nodes) {
    const cluster::Report* report = cluster::find(context.cluster_index.snapshot.reports, "", node->node->name);
    if (report != nullptr && report->time && (arguments.report_lifetime_seconds == 0 || *report->time >= oldest)) {
      fresh.emplace(node, report);
    }
  }
  if (fresh.size() < context.nodes.size()) {
    context.note(
        fmt::format("{} of {} nodes are left out, having no recent usage in a NodeReport; agents need --report-usage",
                    context.nodes.size() - fresh.size(), context.nodes.size()));
  }

  for (const NodeLoad::Pool& pool : arguments.pools) {
    auto reports = fresh;
    std::erase_if(reports, [&](const auto& entry) { return !pool.nodes.matches(entry.first->node->labels); });
    Survey whole(arguments, pool, false, context);
    Survey before(arguments, pool, true, context);
    whole.read(reports);
    before.read(reports);
    whole.relieve(before);
    if (!pool.production.low.empty()) {
      Survey production(arguments, pool, true, context);
      production.read(reports);
      production.relieve(whole);
    }
    // A hot node belongs to the first pool that finds it so.
    std::erase_if(fresh, [&](const auto& entry) { return whole.is_hot(*entry.first); });
  }
}

}  // namespace sublet::descheduler
