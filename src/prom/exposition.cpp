#include "prom/exposition.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/text.h"

namespace sublet::prom {
namespace {

constexpr std::size_t kMostBuckets = 1024;
// A page is a pod's own work, and is read on the agent's loop.
constexpr std::size_t kLongestLine = 2048;
constexpr std::size_t kMostBytesOfSeries = 1 << 20;
constexpr double kInfinite = std::numeric_limits<double>::infinity();

struct Series {
  Labels labels;
  std::optional<double> value;
  std::optional<std::int64_t> time_ms;
};

// Takes `name="value"` off the front.
std::optional<Labels::value_type> take_label(std::string_view& rest) {
  const std::size_t opening = rest.find('"');
  if (opening == std::string_view::npos) return std::nullopt;
  Labels::value_type label{trim(rest.substr(0, std::min(opening, rest.substr(0, opening).find('=')))), ""};
  for (std::size_t at = opening + 1; at < rest.size(); ++at) {
    if (rest[at] == '"') {
      rest.remove_prefix(at + 1);
      return label;
    }
    const bool is_escaped = rest[at] == '\\' && at + 1 < rest.size();
    if (is_escaped) ++at;
    label.second += is_escaped && rest[at] == 'n' ? '\n' : rest[at];
  }
  return std::nullopt;
}

// What follows a metric's name: {route="/pay",le="0.1"} 27 1712000000000
std::optional<Series> parse_series(std::string_view rest) {
  Series series;
  if (rest.empty() || (rest.front() != '{' && rest.front() != ' ' && rest.front() != '\t')) return std::nullopt;
  if (rest = trim(rest); rest.starts_with('{')) {
    for (rest = trim(rest.substr(1)); !rest.starts_with('}'); rest = trim(rest.substr(rest.starts_with(',') ? 1 : 0))) {
      auto label = take_label(rest);
      if (!label) return std::nullopt;
      series.labels.push_back(std::move(*label));
      rest = trim(rest);
    }
    rest = trim(rest.substr(1));
  }
  const std::size_t end = std::min(rest.find_first_of(" \t"), rest.size());
  series.value = parse_real(rest.substr(0, end));
  series.time_ms = parse_integer(trim(rest.substr(end)));
  return series;
}

bool matches(const Series& series, const MetricEndpoint& wanted) {
  const std::string* quantile = find_label(series.labels, "quantile");
  return (quantile == nullptr || parse_real(*quantile) == wanted.quantile) &&
         std::ranges::all_of(wanted.labels,
                             [&](const auto& each) { return std::ranges::count(series.labels, each) > 0; });
}

void add_bucket(Buckets& buckets, const Series& series) {
  const std::string* text = find_label(series.labels, "le");
  const auto bound = text == nullptr ? std::nullopt : *text == "+Inf" ? kInfinite : parse_real(*text);
  if (bound && (buckets.size() < kMostBuckets || buckets.contains(*bound))) buckets[*bound] += *series.value;
}

}  // namespace

Result<Exposed> read_exposition(std::string_view text, const MetricEndpoint& wanted, std::int64_t oldest_ms) {
  constexpr std::string_view kBucket = "_bucket";
  Exposed exposed;
  bool is_there = false;
  bool is_stale = false;
  std::size_t bytes = 0;
  for (std::size_t at = text.find(wanted.metric); at != std::string_view::npos;) {
    const std::size_t end = text.find('\n', at);
    std::string_view rest = text.substr(at, end - at).substr(wanted.metric.size());
    const bool starts_a_line = at == 0 || text[at - 1] == '\n';
    at = text.find(wanted.metric, end);
    bytes += wanted.metric.size() + rest.size() + 1;
    if (bytes > kMostBytesOfSeries || (starts_a_line && rest.size() > kLongestLine)) {
      return fail("{} has more than 1Mi of series, or a line of more than 2Ki", quote(wanted.metric));
    }
    const bool is_bucket = rest.starts_with(kBucket);
    if (is_bucket) rest.remove_prefix(kBucket.size());
    const auto series = starts_a_line ? parse_series(rest) : std::nullopt;
    if (!series || !matches(*series, wanted)) continue;
    const bool is_old = series->time_ms && *series->time_ms < oldest_ms;
    (is_old ? is_stale : is_there) = true;
    if (is_old || !(series->value >= 0)) continue;
    if (is_bucket) add_bucket(exposed.buckets, *series);
    if (!is_bucket) exposed.value = std::max(exposed.value, series->value);
  }
  if (is_there) return exposed;
  if (is_stale) return fail("the samples of {} are stale", quote(wanted.metric));
  return fail("there is no series of {} with those labels and that quantile", quote(wanted.metric));
}

// Requests are taken to be spread evenly over their bucket, as Prometheus takes them.
std::optional<double> quantile_between(const Buckets& earlier, const Buckets& later, double quantile) {
  const auto since = [&](double bound) { return later.at(bound) - (earlier.contains(bound) ? earlier.at(bound) : 0); };
  if (later.size() < 2 || !later.contains(kInfinite) || !earlier.contains(kInfinite)) return std::nullopt;
  if (since(kInfinite) < std::round(1 / (1 - quantile))) return std::nullopt;
  const double rank = quantile * since(kInfinite);
  double lower = 0;
  double below = 0;
  for (const auto& [bound, total] : later) {
    const double within = since(bound);
    if (within < below) return std::nullopt;
    // Past the last bound, it must still read as more than a target that lies on that bound.
    if (within >= rank)
      return bound == kInfinite ? lower * 2 : lower + (bound - lower) * (rank - below) / (within - below);
    lower = bound;
    below = within;
  }
  return std::nullopt;
}

}  // namespace sublet::prom
