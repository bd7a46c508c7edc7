#pragma once

#include <deque>

#include "kube/client.h"
#include "prom/exposition.h"

namespace sublet::agent {

// Fetches one service's latency, again and again. It sends no credentials and follows no redirect.
class LatencyPoller {
 public:
  // `address` is the service's own. All the pollers share `turns`, and hold a copy of it while they fetch.
  LatencyPoller(EventLoop& loop, const std::shared_ptr<void>& turns, LatencyObjective objective, std::string address);
  LatencyPoller(const LatencyPoller&) = delete;
  LatencyPoller& operator=(const LatencyPoller&) = delete;

  [[nodiscard]] bool follows(const LatencyObjective& objective, const std::string& address) const {
    return objective == objective_ && address == address_;
  }
  // A fetch that fails or runs out of time leaves no value.
  [[nodiscard]] const Latency& latest() const { return latest_; }

 private:
  using Figure = Result<std::optional<double>>;

  [[nodiscard]] Duration period() const;
  void poll();
  void take(const Figure& figure);
  Figure read_endpoint(const kube::Reply& reply, const MetricEndpoint& endpoint);

  std::weak_ptr<void> turns_;
  std::shared_ptr<void> turn_;
  Instant due_at_;
  LatencyObjective objective_;
  std::string address_;
  Latency latest_;
  std::deque<std::pair<Instant, prom::Buckets>> histograms_;  // Over the window, the oldest first.
  std::unique_ptr<kube::Client> client_;
  Timer timer_;
};

}  // namespace sublet::agent
