#pragma once

#include <map>

#include "agent/latency/latency_poller.h"
#include "model/policy.h"
#include "model/snapshot.h"

namespace sublet::agent {

// Follows the latency of each service that a policy gives an objective.
class LatencySource {
 public:
  explicit LatencySource(EventLoop& loop) : loop_(loop) {}

  // Gives those services their latest figures, and starts and stops fetching to match. It never blocks.
  void fill(Snapshot& snapshot, const Policy& policy);

 private:
  EventLoop& loop_;
  std::shared_ptr<void> turns_ = std::make_shared<char>();
  std::map<std::string, std::unique_ptr<LatencyPoller>> pollers_;  // By pod uid.
};

}  // namespace sublet::agent
