#include "descheduler/plan/strategies/utilization.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"

namespace sublet::descheduler {

Field required_thresholds(const Field& field) {
  if (field.entries().empty()) field.fault("missing; add it, for example as {cpu: 20, memory: 20}");
  return field;
}

Percentages read_percentages(const Field& field) {
  Percentages percentages;
  for (const auto& [name, value] : field.entries()) {
    percentages[name] = value.required("20").parsed(parse_decimal).value_or(0);
    if (percentages[name] < 0 || percentages[name] > 100) value.fault("out of range; use a percentage from 0 to 100");
  }
  return percentages;
}

Thresholds read_thresholds(const Field& low, const Field& high, bool from_mean) {
  Thresholds thresholds{read_percentages(low), read_percentages(high), from_mean};
  for (const auto& [name, percent] : thresholds.low) {
    if (!thresholds.high.contains(name)) {
      if (high) low[name].fault("it has no upper threshold; add one");
    } else if (percent > thresholds.high[name] && !from_mean) {
      low[name].fault(fmt::format("above its upper threshold of {}; lower it", thresholds.high[name]));
    }
  }
  return thresholds;
}

void read_excluded_namespaces(Arguments& arguments) {
  const Field field = arguments["evictableNamespaces"];
  arguments.strategy.namespaces = read_name_filter(field);
  if (!arguments.strategy.namespaces.include.empty()) field["include"].fault("this strategy takes only exclude");
}

std::optional<double> NodeUsage::percent(std::size_t at, Units more) const {
  if (capacity.empty() || capacity[at] <= Units{}) return std::nullopt;
  return static_cast<double>((used[at] + more).count) * 100 / static_cast<double>(capacity[at].count);
}

void NodeUsage::add(const Figures& figures, std::int64_t times) {
  for (std::size_t at = 0; at < used.size(); ++at) used[at] = at_least_zero(used[at] + figures[at] * times);
}

Utilization::Utilization(ClusterIndex& cluster_index, const std::vector<NodeState*>& nodes,
                         const Thresholds& thresholds, const std::vector<std::string_view>& also)
    : cluster_index_(cluster_index),
      listed_(thresholds.low.size()),
      from_mean_(thresholds.from_mean),
      usages_(cluster_index.nodes.size()),
      is_receiver_(usages_.size()) {
  for (const auto& [name, low] : thresholds.low) {
    const auto high = thresholds.high.find(name);
    resources_.push_back({name, cluster_index.resource(name), low, high != thresholds.high.end() ? high->second : 100});
  }
  for (const std::string_view name : also) {
    if (!thresholds.low.contains(std::string(name))) resources_.push_back({name, cluster_index.resource(name)});
  }
  room_.resize(resources_.size());
  for (const NodeState* node : nodes) {
    for (const Resource& resource : resources_) {
      of(*node).used.push_back(resource.number ? node->load[*resource.number] : Units{});
      of(*node).capacity.push_back(resource.number ? node->allocatable[*resource.number] : Units{});
    }
  }
}

Figures Utilization::requests_of(const PodState& pod) const {
  Figures figures;
  for (const Resource& resource : resources_) {
    figures.push_back(resource.number ? pod.shape->request(*resource.number) : Units{});
  }
  return figures;
}

void Utilization::measure(Figures& figures, const cluster::Use& use) const {
  for (std::size_t at = 0; at < resources_.size(); ++at) {
    if (resources_[at].number == kCpu) figures[at] = use.cpu;
    if (resources_[at].number == kMemory) figures[at] = use.memory;
  }
}

void Utilization::centre_on_mean() {
  for (std::size_t at = 0; from_mean_ && at < listed_; ++at) {
    double mean = 0;
    for (const NodeUsage& usage : usages_) mean += usage.percent(at).value_or(0);
    const auto holders =
        std::ranges::count_if(usages_, [&](const auto& usage) { return usage.percent(at).has_value(); });
    mean /= static_cast<double>(std::max<std::int64_t>(holders, 1));
    resources_[at].low = std::clamp(mean - resources_[at].low, 0.0, 100.0);
    resources_[at].high = std::clamp(mean + resources_[at].high, 0.0, 100.0);
  }
}

bool Utilization::is_low(const NodeState& node) const {
  return !any_listed([&](std::size_t at) { return usages_[node.index].percent(at) > resources_[at].low; });
}

bool Utilization::is_high(const NodeState& node) const {
  return any_listed([&](std::size_t at) { return usages_[node.index].percent(at) > resources_[at].high; });
}

bool Utilization::lists_any_of(const Figures& figures) const {
  return any_listed([&](std::size_t at) { return resources_[at].number != kPods && figures[at] > Units{}; });
}

Figures Utilization::room_of(const NodeState& node) const {
  const auto& [used, capacity] = usages_[node.index];
  Figures room;
  for (std::size_t at = 0; at < resources_.size(); ++at) {
    const long double ceiling = std::floor(static_cast<long double>(capacity[at].count) * resources_[at].high / 100);
    room.push_back(Units{static_cast<std::int64_t>(ceiling)} - used[at]);
  }
  return room;
}

double Utilization::peak(const NodeUsage& usage, const Figures& more) const {
  double peak = 0;
  for (std::size_t at = 0; at < listed_; ++at) {
    const double percent = usage.percent(at, more.empty() ? Units{} : more[at]).value_or(0);
    peak = std::max(peak, percent / std::max(resources_[at].high, 1.0));
  }
  return peak;
}

double Utilization::score(const NodeUsage& usage, const Weights& weights) const {
  double sum = 0;
  for (std::size_t at = 0; at < listed_; ++at) {
    const auto weight = weights.find(std::string(resources_[at].name));
    sum += usage.percent(at).value_or(0) * static_cast<double>(weight != weights.end() ? weight->second : 1);
  }
  return sum;
}

void Utilization::sort(std::vector<NodeState*>& nodes, double direction, const Weights& weights) const {
  std::vector<double> scores(usages_.size());
  for (const NodeState* node : nodes) scores[node->index] = direction * score(usages_[node->index], weights);
  std::ranges::sort(nodes, {}, [&](const NodeState* node) { return std::pair(scores[node->index], node->index); });
}

std::string Utilization::describe_high(const NodeState& node) const {
  std::vector<std::string> parts;
  for (std::size_t at = 0; at < resources_.size(); ++at) {
    if (const auto percent = usages_[node.index].percent(at); percent > resources_[at].high)
      parts.push_back(fmt::format("{} {:.4g}% (over {:.4g}%)", resources_[at].name, *percent, resources_[at].high));
  }
  return join(parts, ", ");
}

std::string Utilization::describe_low(const NodeState& node) const {
  std::vector<std::string> parts;
  for (std::size_t at = 0; at < listed_; ++at) {
    if (const auto percent = usages_[node.index].percent(at))
      parts.push_back(fmt::format("{} {:.4g}% (within {:.4g}%)", resources_[at].name, *percent, resources_[at].low));
  }
  return join(parts, ", ");
}

void Utilization::add_receiver(const NodeState& node) {
  is_receiver_[node.index] = true;
  receivers_.push_back(node.index);
  std::ranges::transform(room_, room_of(node), room_.begin(), std::plus());
}

bool Utilization::tolerates_a_receiver(const PodState& pod) {
  const auto [entry, is_new] = tolerant_.try_emplace(pod.pod->placement.get());
  if (is_new) {
    const Reach& reach = cluster_index_.reach(*entry->first);
    entry->second = std::ranges::any_of(receivers_, [&](std::size_t index) { return reach.tolerated[index]; });
  }
  return entry->second;
}

}  // namespace sublet::descheduler
