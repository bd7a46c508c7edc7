#include "agent/sources/latency_poller.h"

#include <algorithm>

#include "kube/auth/config.h"
#include "prom/query.h"

namespace sublet::agent {
namespace {

constexpr Duration kPatience = 2s;
constexpr long kMostAtOnce = 8;  // Each may hold a whole page.
constexpr Duration kBetweenTries = 100ms;
constexpr Bytes kLargestPage = 4_MiB;
constexpr Bytes kLargestAnswer = 256_KiB;
constexpr Duration kOldestSample = 2min;
constexpr Duration kLongestLatency = 24h;

Result<std::unique_ptr<kube::Client>> connect(EventLoop& loop, const LatencyObjective& objective,
                                              const std::string& address) {
  const auto* endpoint = std::get_if<MetricEndpoint>(&objective.source);
  const std::string host = address.contains(':') ? fmt::format("[{}]", address) : address;
  ASSIGN_OR_RETURN(const auto server,
                   kube::parse_server(endpoint != nullptr ? fmt::format("http://{}:{}", host, endpoint->port)
                                                          : std::get<PrometheusQuery>(objective.source).url));
  return kube::Client::connect(loop, {.server = server, .is_direct = endpoint != nullptr},
                               kube::ClientOptions().requests_per_second);
}

// The words stay the same from one failure to the next, so that each is logged once.
Result<> check(const kube::Reply& reply, std::string_view who, Bytes largest) {
  if (reply.too_large) return fail("{} sends more than the limit of {}", who, largest);
  if (reply.status == 0) return fail("{} cannot be reached, or does not answer within {}", who, to_string(kPatience));
  return {};
}

Result<std::optional<double>> read_answer(const kube::Reply& reply) {
  RETURN_IF_FAILED(check(reply, "Prometheus", kLargestAnswer));
  const auto samples = prom::read_samples(reply);
  if (!samples) return std::unexpected(samples.error().during("Prometheus"));
  if (samples->empty()) return fail("its query gives no sample");
  return std::ranges::max(*samples, {}, &prom::Sample::value).value;
}

}  // namespace

LatencyPoller::LatencyPoller(EventLoop& loop, const std::shared_ptr<void>& turns, LatencyObjective objective,
                             std::string address)
    : turns_(turns),
      due_at_(Clock::now()),
      objective_(std::move(objective)),
      address_(std::move(address)),
      latest_{objective_.target, objective_.window},
      timer_(loop, [this] { poll(); }) {
  auto client = connect(loop, objective_, address_);
  if (!client) {
    latest_.problem = client.error().message;
    return;
  }
  client_ = std::move(*client);
  timer_.fire_within(0s);
}

Duration LatencyPoller::period() const { return std::clamp<Duration>(objective_.window / 3, 1s, 15s); }

void LatencyPoller::poll() {
  if (turns_.use_count() > kMostAtOnce) {
    if (Clock::now() - due_at_ > 2 * kPatience) return take(fail("other services' figures take too long to fetch"));
    return timer_.fire_within(kBetweenTries);
  }
  turn_ = turns_.lock();
  if (const auto* endpoint = std::get_if<MetricEndpoint>(&objective_.source)) {
    client_->send({.path = endpoint->path, .timeout = kPatience, .largest_reply = kLargestPage, .accept = "text/plain"},
                  [this, endpoint](const kube::Reply& reply) { take(read_endpoint(reply, *endpoint)); });
    return;
  }
  client_->send({.path = prom::query_path(std::get<PrometheusQuery>(objective_.source).query),
                 .timeout = kPatience,
                 .largest_reply = kLargestAnswer},
                [this](const kube::Reply& reply) { take(read_answer(reply)); });
}

void LatencyPoller::take(const Figure& figure) {
  turn_.reset();
  due_at_ = Clock::now() + period();
  timer_.fire_within(period());
  latest_.problem = figure ? "" : figure.error().message;
  latest_.value.reset();
  if (!figure) histograms_.clear();
  if (!figure || !(*figure >= 0)) return;
  const double ticks =
      std::min(**figure * static_cast<double>(objective_.unit.count()), static_cast<double>(kLongestLatency.count()));
  latest_.value = Duration(static_cast<Duration::rep>(ticks));
}

LatencyPoller::Figure LatencyPoller::read_endpoint(const kube::Reply& reply, const MetricEndpoint& endpoint) {
  RETURN_IF_FAILED(check(reply, "its endpoint", kLargestPage));
  if (!reply.ok()) return fail("its endpoint answers with status {}", reply.status);
  ASSIGN_OR_RETURN(auto exposed,
                   prom::read_exposition(reply.body, endpoint, unix_milliseconds() - kOldestSample / 1ms));
  if (exposed.buckets.empty()) return exposed.value;
  const Instant now = Clock::now();
  while (histograms_.size() > 1 && now - histograms_[1].first >= objective_.window) histograms_.pop_front();
  histograms_.emplace_back(now, std::move(exposed.buckets));
  return prom::quantile_between(histograms_.front().second, histograms_.back().second, endpoint.quantile);
}

}  // namespace sublet::agent
