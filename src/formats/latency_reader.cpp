#include "formats/latency_reader.h"

#include "base/quantity.h"
#include "base/text.h"

namespace sublet::formats {
namespace {

constexpr std::size_t kLongestName = 256;
constexpr std::size_t kLongestQuery = 4096;
constexpr std::size_t kMostLabels = 16;

Result<std::string> parse_path(std::string_view text) {
  if (text.starts_with('/') && text.size() <= kLongestName && is_alphanumeric_or(text, "/-._~%?=&[]"))
    return std::string(text);
  return fail(R"({} is not a path; write it like "/metrics")", quote(text));
}

Result<std::string> parse_metric(std::string_view text) {
  if (text.size() > kLongestName || !is_alphanumeric_or(text, "_:")) {
    return fail(R"({} is not a metric's name; write it like "http_request_duration_seconds", and give labels apart)",
                quote(text));
  }
  constexpr std::string_view kBucket = "_bucket";
  return std::string(text.substr(0, text.size() - (text.ends_with(kBucket) && text != kBucket ? kBucket.size() : 0)));
}

// It does not repeat the text, which may hold a password.
Result<std::string> parse_url(std::string_view text) {
  const bool is_web = text.starts_with("http://") || text.starts_with("https://");
  if (is_web && text.size() <= kLongestName && is_alphanumeric_or(text, "/-._~%:[]")) return std::string(text);
  return fail(R"(not a server's address; write it like "http://prometheus.monitoring:9090", with no password)");
}

Result<std::string> parse_query(std::string_view text) {
  if (!text.empty() && text.size() <= kLongestQuery) return std::string(text);
  return fail("write a query of up to {} bytes", kLongestQuery);
}

Result<double> parse_quantile(std::string_view text) {
  if (const auto quantile = parse_real(text); quantile >= 0.5 && quantile <= 0.9999) return *quantile;
  return fail("{} is not a quantile from 0.5 to 0.9999; write it like 0.99", quote(text));
}

MetricEndpoint read_endpoint(const Field& field) {
  field.allow_only({"port", "path", "metric", "labels", "quantile"});
  MetricEndpoint endpoint{
      .port = field["port"].required("port: 9090").integer(1, 65535).value_or(0),
      .path = field["path"].parsed(parse_path).value_or("/metrics"),
      .metric = field["metric"].required("metric: http_request_duration_seconds").parsed(parse_metric).value_or("")};
  set_if_given(endpoint.quantile, field["quantile"].parsed(parse_quantile));
  for (const auto& [name, value] : field["labels"].entries())
    endpoint.labels.emplace_back(name, value.text().value_or(""));
  if (endpoint.labels.size() > kMostLabels)
    field["labels"].fault(fmt::format("more than the limit of {}", kMostLabels));
  return endpoint;
}

PrometheusQuery read_query(const Field& field) {
  field.allow_only({"url", "query"});
  return {field["url"].required("url: http://prometheus.monitoring:9090").parsed(parse_url).value_or(""),
          field["query"].required(R"(query: my_p99_seconds{pod="$pod"})").parsed(parse_query).value_or("")};
}

}  // namespace

std::optional<LatencyObjective> read_latency_objective(const Field& field) {
  if (!field) return std::nullopt;
  field.allow_only({"target", "window", "unit", "endpoint", "prometheus"});
  const bool asks_prometheus = static_cast<bool>(field["prometheus"]);
  if (asks_prometheus == static_cast<bool>(field["endpoint"])) {
    field.fault(R"(give exactly one of "endpoint" and "prometheus")");
    return std::nullopt;
  }
  const Field target = field["target"].required("target: 50ms");
  LatencyObjective objective{
      target.parsed<Duration>(parse_duration, 0s, 1h).value_or(1s),
      field["window"].parsed<Duration>(parse_duration, 0s, 10min).value_or(asks_prometheus ? 30s : 3s)};
  if (objective.target == 0s) target.fault("no request takes no time; raise it");
  set_if_given(objective.unit,
               choose<Duration>(field["unit"], {{"seconds", 1s}, {"milliseconds", 1ms}, {"microseconds", 1us}}));
  if (asks_prometheus) {
    objective.source = read_query(field["prometheus"]);
  } else {
    objective.source = read_endpoint(field["endpoint"]);
  }
  return objective;
}

}  // namespace sublet::formats
