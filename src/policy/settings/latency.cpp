#include "policy/settings/parts.h"

namespace sublet {
namespace {

constexpr int kLongestName = 256;
constexpr std::size_t kLongestQuery = 4096;
constexpr int kMostLabels = 16;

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

void describe_endpoint(const Schema<MetricEndpoint>& endpoint) {
  endpoint.field("port", &MetricEndpoint::port, integer(1, 65535).required("port: 9090"),
                 "The port, on the pod's own address or, on a plain host, on 127.0.0.1.");
  endpoint.field("path", &MetricEndpoint::path, text_by(parse_path, kLongestName, R"(^/[-A-Za-z0-9/._~%?=&\[\]]*$)"),
                 "The page's path. The default is /metrics.");
  endpoint.field(
      "metric", &MetricEndpoint::metric,
      text_by(parse_metric, kLongestName, "^[A-Za-z0-9_:]+$").required("metric: http_request_duration_seconds"),
      "The metric's name, without labels.");
  endpoint.field("labels", &MetricEndpoint::labels, map_of(any_text(), kMostLabels),
                 "Only the series with these labels count.");
  const ValueKind<double> quantile{
      [](const Field& field) { return field.parsed(parse_quantile); },
      [] {
        return Tree::map(
            {{"type", "number"}, {"minimum", "0.5"}, {"maximum", "0.9999"}, {kValuesKeyword, "from 0.5 to 0.9999"}});
      },
      [](double value) { return fmt::format("{}", value); }};
  endpoint.field("quantile", &MetricEndpoint::quantile, quantile,
                 "The quantile to take from a histogram or a summary.");
  endpoint.check([](const Field& field, MetricEndpoint& read) {
    if (read.path.empty()) read.path = "/metrics";
    if (read.labels.size() > kMostLabels) field["labels"].fault(fmt::format("more than the limit of {}", kMostLabels));
  });
}

void describe_query(const Schema<PrometheusQuery>& query) {
  const auto url = text_by(parse_url, kLongestName, R"(^https?://[-A-Za-z0-9/._~%:\[\]]+$)");
  query.field("url", &PrometheusQuery::url, url.required("url: http://prometheus.monitoring:9090"),
              "The server, like http://prometheus.monitoring:9090.");
  // A character takes up to four bytes.
  const auto expression = text_by(parse_query, kLongestQuery / 4, "").with("minLength", 1);
  query.field("query", &PrometheusQuery::query, expression.required(R"(query: my_p99_seconds{pod="$pod"})"),
              "The PromQL query. `$namespace`, `$pod` and `$node` are replaced for each pod.");
}

bool has_one_source(const Field& field) {
  const bool has_one = static_cast<bool>(field["prometheus"]) != static_cast<bool>(field["endpoint"]);
  if (!has_one) field.fault(R"(give exactly one of "endpoint" and "prometheus")");
  return has_one;
}

void describe_objective(const Schema<LatencyObjective>& latency) {
  using Objective = LatencyObjective;
  constexpr const char* kTakesTime = "no request takes no time; raise it";
  const auto target = duration(1h).checked([](const Field& field, Duration given) {
    if (given == 0s) field.fault(kTakesTime);
  });
  latency.field("target", &Objective::target, target.required("target: 50ms"),
                "The highest acceptable latency, up to 1h.");
  latency.field(
      "window", [](Objective& read, Duration window) { read.window = window; }, duration(10min),
      "The time over which the latency is measured, up to 10m. sublet waits this long after each change of a cap. The "
      "default is 3s for an endpoint and 30s for Prometheus.");
  latency.field("unit", &Objective::unit,
                words<Duration>({{"seconds", 1s}, {"milliseconds", 1ms}, {"microseconds", 1us}}), "The metric's unit.");
  const auto set_source = [](Objective& read, auto source) { read.source = std::move(source); };
  latency.field("endpoint", set_source, object(describe_endpoint),
                "A histogram, summary or gauge that each pod serves over HTTP, in Prometheus' text format. If several "
                "series match, histograms are added up, and for summaries and gauges the highest value is used. Prefer "
                "a histogram, because a summary can lag by minutes. A quantile of 0.99 needs 100 requests in the "
                "window, so give a quiet service a longer `window`.");
  latency.field("prometheus", set_source, object(describe_query),
                "An instant query to Prometheus, whose greatest sample is the latency. With the chart's hostNetwork, "
                "the agent does not use the cluster's DNS, so give an address.");
  latency.check([](const Field& field, Objective& read) {
    if (!field["window"]) read.window = field["prometheus"] ? 30s : 3s;
  });
  latency.rule({"has(self.endpoint) != has(self.prometheus)", "give exactly one of endpoint and prometheus"});
  latency.rule({"type(self.target) == string && self.target.matches('[1-9]')", kTakesTime, "target"});
}

}  // namespace

const ValueKind<LatencyObjective>& latency_objective() {
  static const auto kKind = object(describe_objective, has_one_source);
  return kKind;
}

void describe_latency(const Schema<PodRule>& spec) {
  spec.field(
      "latency", &PodRule::latency, latency_objective(), Scope::pods,
      "A latency objective for the selected services. While their latency is above the target, batch gets a CPU cap "
      "and a disk cap, for as long as those help. If the latency cannot be fetched, nothing is capped, and `sublet "
      "status` says why. A pod cannot choose the URL, and the agent sends no credentials and follows no redirect.");
}

}  // namespace sublet
