#pragma once

#include <map>

#include "base/error.h"
#include "model/settings/latency.h"

// Prometheus' text format, as a service serves it.
namespace sublet::prom {

// Running totals of requests, by the upper bound of their bucket. The last bound is infinite.
using Buckets = std::map<double, double>;

// Of the series that have the metric's name and labels. With neither, there is no figure just now.
struct Exposed {
  Buckets buckets;              // Their sum, if they are histograms.
  std::optional<double> value;  // Or else the greatest, of a gauge or of a summary's quantile.
};

// A sample whose own time is before `oldest_ms` is left out. It fails when no series matches.
Result<Exposed> read_exposition(std::string_view text, const MetricEndpoint& wanted, std::int64_t oldest_ms);

// Of the requests between the two readings. Nothing if they are too few for that quantile, or the totals have
// restarted.
std::optional<double> quantile_between(const Buckets& earlier, const Buckets& later, double quantile);

}  // namespace sublet::prom
