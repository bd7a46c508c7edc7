#pragma once

#include "descheduler/plan/cluster.h"
#include "descheduler/plan/settings.h"
#include "kube/callback_guard.h"
#include "kube/client.h"

namespace sublet::descheduler {

// Asks metrics.k8s.io and Prometheus for what a policy's strategies need.
class UsageSources {
 public:
  // What could not be had is left out, and `failures` say why.
  using Done = std::function<void(cluster::Measurements measured, std::vector<std::string> failures)>;

  UsageSources(EventLoop& loop, kube::Client& client, const Policy& policy);

  // One at a time.
  void gather(Done done);

 private:
  void poll_nodes(Callback then);
  void list_pods();
  void connect_to_prometheus();
  void connect_with(const std::string& token);
  void query(std::size_t index);

  EventLoop& loop_;
  kube::Client& client_;
  const Policy& policy_;
  std::map<std::string, cluster::Use> smoothed_;
  std::optional<std::string> node_failure_;
  std::unique_ptr<kube::Client> prometheus_;
  cluster::Measurements measured_;
  std::vector<std::string> failures_;
  Done done_;
  Timer poll_;
  kube::CallbackGuard guard_;
};

}  // namespace sublet::descheduler
