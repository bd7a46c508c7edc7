#pragma once

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

#include "base/http/metric_table.h"
#include "descheduler/plan/plan.h"

namespace sublet::descheduler {

// The descheduler's metrics, under the names that the Kubernetes descheduler gives them.
class Metrics {
 public:
  explicit Metrics(const std::string& version);

  void count(const Choice& choice, std::string_view result);
  // Counts the pods that a limit or a budget has kept.
  void count_kept(const CyclePlan& plan);
  void time_cycle(Duration taken);
  void time_strategy(const Profile& profile, const Strategy& strategy, Duration taken);
  void count_skipped_cycle() { skipped_.Increment(); }

  [[nodiscard]] std::string text(bool is_leading) const;

 private:
  auto& family(auto builder, const Metric& metric) {
    return builder.Name(std::string(metric.name)).Help(metric.help).Register(registry_);
  }

  prometheus::Registry registry_;
  prometheus::Family<prometheus::Counter>& evictions_;
  prometheus::Histogram& cycles_;
  prometheus::Family<prometheus::Histogram>& strategies_;
  prometheus::Counter& skipped_;
  prometheus::Gauge& leading_;
  std::size_t detailed_series_ = 0;
};

}  // namespace sublet::descheduler
