#pragma once

#include "base/http/metric_set.h"
#include "base/time.h"

namespace sublet::agent {

// Where the loop's time goes.
class RoundTimes {
 public:
  void add(std::string_view step, Duration took) { in_steps_[step] += took; }
  void end_round(Instant began, Instant ended);

  [[nodiscard]] std::int64_t rounds() const { return rounds_; }
  // By then the loop has been idle for four times as long as the last round took.
  [[nodiscard]] Instant rest_until() const { return rest_until_; }
  void measure(MetricSet& metrics) const;

 private:
  std::int64_t rounds_ = 0;
  Duration in_rounds_{};
  Instant rest_until_;
  std::map<std::string_view, Duration> in_steps_;
};

}  // namespace sublet::agent
