#pragma once

#include <optional>
#include <string>
#include <variant>

#include "base/time.h"
#include "model/selector.h"

namespace sublet {

// A series in what the service itself serves to Prometheus.
struct MetricEndpoint {
  std::int64_t port = 0;
  std::string path;
  std::string metric;
  Labels labels;
  double quantile = 0.99;  // Of a histogram or a summary.

  friend bool operator==(const MetricEndpoint&, const MetricEndpoint&) = default;
};

struct PrometheusQuery {
  std::string url;
  std::string query;  // With $namespace, $pod and $node still in it.

  friend bool operator==(const PrometheusQuery&, const PrometheusQuery&) = default;
};

struct LatencyObjective {
  Duration target{};
  Duration window{};   // How far back the figure looks, and so how long a change takes to show.
  Duration unit = 1s;  // What a figure of 1 stands for.
  std::variant<MetricEndpoint, PrometheusQuery> source;

  friend bool operator==(const LatencyObjective&, const LatencyObjective&) = default;
};

// How a service stands against its objective.
struct Latency {
  Duration target{};
  Duration window{};
  std::optional<Duration> value;
  std::string problem;  // Why there is no value. It is empty for a service that merely has too few requests.
};

// "12.5ms".
inline std::string latency_text(Duration latency) {
  return fmt::format("{:.4g}ms", std::chrono::duration<double, std::milli>(latency).count());
}

}  // namespace sublet
