#include "descheduler/plan/strategies/gauges.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"

namespace sublet::descheduler {

std::optional<double> Gauge::percent(std::size_t at, Units more) const {
  if (capacity[at] <= Units{}) return std::nullopt;
  return static_cast<double>((used[at] + more).count) * 100 / static_cast<double>(capacity[at].count);
}

void Gauge::add(const Figures& figures, std::int64_t times) {
  for (std::size_t at = 0; at < used.size(); ++at) used[at] = at_least_zero(used[at] + figures[at] * times);
}

Scale::Scale(const ClusterIndex& cluster_index, const Thresholds& thresholds,
             std::initializer_list<std::string_view> also)
    : from_mean_(thresholds.from_mean) {
  for (const auto& [name, low] : thresholds.low) {
    const auto high = thresholds.high.find(name);
    resources_.push_back(
        {name, cluster_index.resource(name), true, low, high != thresholds.high.end() ? high->second : 100});
  }
  for (const std::string_view name : also) {
    if (!thresholds.low.contains(std::string(name))) resources_.push_back({name, cluster_index.resource(name)});
  }
}

Gauge Scale::by_requests(NodeState& node) const {
  Gauge gauge{&node};
  for (const Resource& resource : resources_) {
    gauge.used.push_back(resource.number ? node.load[*resource.number] : Units{});
    gauge.capacity.push_back(resource.number ? node.allocatable[*resource.number] : Units{});
  }
  return gauge;
}

Figures Scale::requests_of(const PodState& pod) const {
  Figures figures;
  for (const Resource& resource : resources_) {
    figures.push_back(resource.number ? pod.shape->request(*resource.number) : Units{});
  }
  return figures;
}

void Scale::measure(Figures& figures, const cluster::Use& use) const {
  for (std::size_t at = 0; at < resources_.size(); ++at) {
    if (resources_[at].number == kCpu) figures[at] = use.cpu;
    if (resources_[at].number == kMemory) figures[at] = use.memory;
  }
}

void Scale::centre_on(const std::vector<Gauge>& gauges) {
  for (std::size_t at = 0; from_mean_ && at < resources_.size(); ++at) {
    Resource& resource = resources_[at];
    if (!resource.is_listed) continue;
    double mean = 0;
    for (const Gauge& gauge : gauges) mean += gauge.percent(at).value_or(0);
    const auto holders =
        std::ranges::count_if(gauges, [&](const Gauge& gauge) { return gauge.percent(at).has_value(); });
    mean /= static_cast<double>(std::max<std::int64_t>(holders, 1));
    resource.low = std::clamp(mean - resource.low, 0.0, 100.0);
    resource.high = std::clamp(mean + resource.high, 0.0, 100.0);
  }
}

bool Scale::is_low(const Gauge& gauge) const {
  for (std::size_t at = 0; at < resources_.size(); ++at) {
    if (resources_[at].is_listed && gauge.percent(at) > resources_[at].low) return false;
  }
  return true;
}

bool Scale::is_high(const Gauge& gauge) const {
  for (std::size_t at = 0; at < resources_.size(); ++at) {
    if (resources_[at].is_listed && gauge.percent(at) > resources_[at].high) return true;
  }
  return false;
}

Figures Scale::room_of(const Gauge& gauge) const {
  Figures room;
  for (std::size_t at = 0; at < resources_.size(); ++at) {
    const long double ceiling =
        std::floor(static_cast<long double>(gauge.capacity[at].count) * resources_[at].high / 100);
    room.push_back(Units{static_cast<std::int64_t>(ceiling)} - gauge.used[at]);
  }
  return room;
}

double Scale::peak(const Gauge& gauge, const Figures& more) const {
  double peak = 0;
  for (std::size_t at = 0; at < resources_.size(); ++at) {
    if (!resources_[at].is_listed) continue;
    peak = std::max(
        peak, gauge.percent(at, more.empty() ? Units{} : more[at]).value_or(0) / std::max(resources_[at].high, 1.0));
  }
  return peak;
}

double Scale::score(const Gauge& gauge, const std::map<std::string, std::int64_t>& weights) const {
  double sum = 0;
  for (std::size_t at = 0; at < resources_.size(); ++at) {
    if (!resources_[at].is_listed) continue;
    const auto weight = weights.find(std::string(resources_[at].name));
    sum += gauge.percent(at).value_or(0) * static_cast<double>(weight != weights.end() ? weight->second : 1);
  }
  return sum;
}

bool Scale::lists_any_of(const Figures& figures) const {
  for (std::size_t at = 0; at < resources_.size(); ++at) {
    if (resources_[at].is_listed && resources_[at].number != kPods && figures[at] > Units{}) return true;
  }
  return false;
}

std::string Scale::describe_high(const Gauge& gauge) const {
  std::vector<std::string> parts;
  for (std::size_t at = 0; at < resources_.size(); ++at) {
    const Resource& resource = resources_[at];
    if (gauge.percent(at) <= resource.high) continue;
    parts.push_back(fmt::format("{} {:.4g}% (over {:.4g}%)", resource.name, *gauge.percent(at), resource.high));
  }
  return join(parts, ", ");
}

std::string Scale::describe_low(const Gauge& gauge) const {
  std::vector<std::string> parts;
  for (std::size_t at = 0; at < resources_.size(); ++at) {
    const Resource& resource = resources_[at];
    if (!resource.is_listed || !gauge.percent(at)) continue;
    parts.push_back(fmt::format("{} {:.4g}% (within {:.4g}%)", resource.name, *gauge.percent(at), resource.low));
  }
  return join(parts, ", ");
}

void Room::add(const Figures& figures, std::int64_t times) {
  left_.resize(figures.size());
  for (std::size_t at = 0; at < figures.size(); ++at) left_[at] += figures[at] * times;
}

bool Room::is_spent() const { return left_.empty() || std::ranges::min(left_) <= Units{}; }

bool has_shortfall(const Figures& room) { return std::ranges::min(room) < Units{}; }

}  // namespace sublet::descheduler
