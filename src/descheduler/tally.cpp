#include "descheduler/tally.h"

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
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

struct Tally::Families {
  prometheus::Registry registry;
  prometheus::Family<prometheus::Counter>& evictions = prometheus::BuildCounter()
                                                           .Name("descheduler_pods_evicted_total")
                                                           .Help("Pods that a strategy chose, by result.")
                                                           .Register(registry);
  prometheus::Histogram& cycles = prometheus::BuildHistogram()
                                      .Name("descheduler_loop_duration_seconds")
                                      .Help("Whole cycles, evictions included.")
                                      .Register(registry)
                                      .Add({}, buckets());
  prometheus::Family<prometheus::Histogram>& strategies = prometheus::BuildHistogram()
                                                              .Name("descheduler_strategy_duration_seconds")
                                                              .Help("Each strategy's planning.")
                                                              .Register(registry);
  prometheus::Counter& skipped = prometheus::BuildCounter()
                                     .Name("sublet_descheduler_skipped_cycles_total")
                                     .Help("Cycles that were due and did not run, or were cut short.")
                                     .Register(registry)
                                     .Add({});
  prometheus::Gauge& leading = prometheus::BuildGauge()
                                   .Name("sublet_descheduler_leading")
                                   .Help("0 while another may be leading.")
                                   .Register(registry)
                                   .Add({});
  std::size_t detailed_series = 0;
};

Tally::Tally(const std::string& version) : families_(std::make_unique<Families>()) {
  prometheus::BuildGauge()
      .Name("descheduler_build_info")
      .Help("Always 1.")
      .Register(families_->registry)
      .Add({{"AppVersion", version}, {"DeschedulerVersion", "sublet-" + version}})
      .Set(1);
}

Tally::~Tally() = default;

void Tally::count(const Choice& choice, std::string_view result) {
  prometheus::Labels labels{{"result", std::string(result)},
                            {"strategy", choice.strategy->name},
                            {"profile", printable(choice.profile->name)},
                            {"namespace", printable(choice.pod->space)},
                            {"node", printable(choice.pod->node)}};
  if (!families_->evictions.Has(labels) && ++families_->detailed_series > kMostDetailedSeries)
    labels["namespace"] = labels["node"] = "other";
  families_->evictions.Add(labels).Increment();
}

void Tally::count_kept(const CyclePlan& plan) {
  for (const Kept& kept : plan.kept) {
    if (const std::string_view result = result_of(kept.check); !result.empty()) count(kept, result);
  }
}

void Tally::time_cycle(Duration taken) { families_->cycles.Observe(std::chrono::duration<double>(taken).count()); }

void Tally::time_strategy(const Profile& profile, const Strategy& strategy, Duration taken) {
  families_->strategies.Add({{"strategy", strategy.name}, {"profile", printable(profile.name)}}, buckets())
      .Observe(std::chrono::duration<double>(taken).count());
}

void Tally::count_skipped_cycle() { families_->skipped.Increment(); }

std::string Tally::text(bool is_leading) const {
  families_->leading.Set(is_leading ? 1 : 0);
  return prometheus::TextSerializer().Serialize(families_->registry.Collect());
}

}  // namespace sublet::descheduler
