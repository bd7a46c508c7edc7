#pragma once

#include <map>
#include <string>
#include <vector>

#include "agent/executor.h"
#include "agent/options.h"
#include "base/http_server.h"
#include "model/snapshot.h"

namespace sublet::agent {

// One scrape. No label's value may come from a pod or a policy, so that the number of series is fixed.
class Metrics {
 public:
  using Labels = std::vector<std::pair<std::string, std::string>>;

  // A name that ends in "_total" is a counter's, and any other a gauge's.
  void add(const std::string& name, const char* help, double value, Labels labels = {});
  void add_account(const char* account, const Resources& amounts);
  void add_policy(bool in_force, std::size_t refused);
  void add_round(const Snapshot& snapshot, const Plan& plan, const Executor& executor, const Clerk& clerk);

  [[nodiscard]] std::string text() const;

 private:
  struct Family {
    const char* help = "";
    std::vector<std::pair<Labels, double>> series;
  };

  std::map<std::string, Family> families_;
};

struct Endpoints {
  std::function<void(Metrics&)> measure;
  std::function<std::vector<std::string>()> problems;  // The agent is ready when there are none.
};

// Serves /metrics, /healthz and /readyz, if --listen was given.
Result<std::unique_ptr<HttpServer>> serve_endpoints(EventLoop& loop, const AgentOptions& options, Endpoints endpoints);

}  // namespace sublet::agent
