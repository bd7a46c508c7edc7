#include "agent/round_times.h"

namespace sublet::agent {

void RoundTimes::end_round(Instant began, Instant ended) {
  ++rounds_;
  in_rounds_ += ended - began;
  rest_until_ = ended + 4 * (ended - began);
}

void RoundTimes::measure(MetricSet& metrics) const {
  using Seconds = std::chrono::duration<double>;
  metrics.add("sublet_rounds_total", static_cast<double>(rounds_));
  metrics.add("sublet_round_seconds_total", Seconds(in_rounds_).count());
  for (const auto& [step, took] : in_steps_) {
    metrics.add("sublet_step_seconds_total", Seconds(took).count(), {{"step", std::string(step)}});
  }
}

}  // namespace sublet::agent
