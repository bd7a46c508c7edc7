#pragma once

#include <string>
#include <vector>

#include "agent/executor.h"
#include "agent/options.h"
#include "base/http_server.h"
#include "base/metric_set.h"
#include "model/snapshot.h"

namespace sublet::agent {

class Metrics : public MetricSet {
 public:
  void add_account(const char* account, const Resources& amounts);
  void add_policy(bool in_force, std::size_t refused);
  void add_round(const Snapshot& snapshot, const Plan& plan, const Executor& executor, const Clerk& clerk);

 private:
  void add_harm(const Snapshot& snapshot, const Plan& plan);
};

struct Endpoints {
  std::function<void(Metrics&)> measure;
  std::function<std::vector<std::string>()> problems;  // The agent is ready when there are none.
};

// Serves /metrics, /healthz and /readyz, if --listen was given.
Result<std::unique_ptr<HttpServer>> serve_endpoints(EventLoop& loop, const AgentOptions& options, Endpoints endpoints);

}  // namespace sublet::agent
