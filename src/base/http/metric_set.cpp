#include "base/http/metric_set.h"

#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

namespace sublet {

void MetricSet::add(const Metric& metric, double value, Labels labels) {
  Family& family = families_[metric.name];
  family.facts = metric;
  family.series.emplace_back(std::move(labels), value);
}

std::string MetricSet::text() const {
  std::vector<prometheus::MetricFamily> all;
  for (const auto& [name, family] : families_) {
    all.push_back({std::string(name), family.facts.help,
                   family.facts.is_counter() ? prometheus::MetricType::Counter : prometheus::MetricType::Gauge});
    for (const auto& [labels, value] : family.series) {
      prometheus::ClientMetric& series = all.back().metric.emplace_back();
      for (const auto& [key, text] : labels) series.label.push_back({key, text});
      series.counter.value = series.gauge.value = value;
    }
  }
  return prometheus::TextSerializer().Serialize(all);
}

}  // namespace sublet
