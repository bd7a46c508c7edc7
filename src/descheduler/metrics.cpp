#include "descheduler/metrics.h"

#include <prometheus/text_serializer.h>

#include "base/text.h"

namespace sublet::descheduler {
namespace {

// Past this many, a new series has "other" for its namespace and node.
constexpr std::size_t kMostDetailedSeries = 1000;

prometheus::Histogram::BucketBoundaries buckets() {
  return {0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 25, 50, 100, 250, 500};
}

// A limit's result is the Kubernetes descheduler's, so that queries written for it keep working.
std::string_view result_of(Check check) {
  switch (check) {
    case Check::cycle_limit: return "maximum number of evicted pods per a descheduling cycle reached";
    case Check::node_limit: return "maximum number of evicted pods per node reached";
    case Check::namespace_limit: return "maximum number of evicted pods per namespace reached";
    case Check::budget: return "blocked";
    default: return "";
  }
}

}  // namespace

Metrics::Metrics(const std::string& version)
    : evictions_(family(prometheus::BuildCounter(), "descheduler_pods_evicted_total")),
      cycles_(family(prometheus::BuildHistogram(), "descheduler_loop_duration_seconds").Add({}, buckets())),
      strategies_(family(prometheus::BuildHistogram(), "descheduler_strategy_duration_seconds")),
      skipped_(family(prometheus::BuildCounter(), "sublet_descheduler_skipped_cycles_total").Add({})),
      leading_(family(prometheus::BuildGauge(), "sublet_descheduler_leading").Add({})) {
  auto& build = family(prometheus::BuildGauge(), "descheduler_build_info");
  build.Add({{"AppVersion", version}, {"DeschedulerVersion", "sublet-" + version}}).Set(1);
}

void Metrics::count(const Choice& choice, std::string_view result) {
  prometheus::Labels labels{{"result", std::string(result)},
                            {"strategy", choice.strategy->name},
                            {"profile", printable(choice.profile->name)},
                            {"namespace", printable(choice.pod->space)},
                            {"node", printable(choice.pod->node)}};
  if (!evictions_.Has(labels) && ++detailed_series_ > kMostDetailedSeries)
    labels["namespace"] = labels["node"] = "other";
  evictions_.Add(labels).Increment();
}

void Metrics::count_kept(const CyclePlan& plan) {
  for (const Kept& kept : plan.kept) {
    if (const std::string_view result = result_of(kept.check); !result.empty()) count(kept, result);
  }
}

void Metrics::time_cycle(Duration taken) { cycles_.Observe(std::chrono::duration<double>(taken).count()); }

void Metrics::time_strategy(const Profile& profile, const Strategy& strategy, Duration taken) {
  strategies_.Add({{"strategy", strategy.name}, {"profile", printable(profile.name)}}, buckets())
      .Observe(std::chrono::duration<double>(taken).count());
}

std::string Metrics::text(bool is_leading) const {
  leading_.Set(is_leading ? 1 : 0);
  return prometheus::TextSerializer().Serialize(registry_.Collect());
}

}  // namespace sublet::descheduler
