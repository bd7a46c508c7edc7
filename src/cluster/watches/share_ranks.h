#pragma once

#include "kube/cache.h"
#include "model/snapshot.h"

namespace sublet::agent {

// Learns from the controller which namespaces hold more than their share of what the cluster lends.
class ShareRanks {
 public:
  // `daemon_set` is NAMESPACE/NAME. Without one there is no controller to ask.
  ShareRanks(EventLoop& loop, kube::Client& client, std::optional<std::string> daemon_set)
      : loop_(loop), client_(client), daemon_set_(std::move(daemon_set)) {}

  // It starts to watch only when there is first a choice between namespaces.
  void rank(Snapshot& snapshot);

 private:
  EventLoop& loop_;
  kube::Client& client_;
  std::optional<std::string> daemon_set_;
  std::optional<kube::Cache<std::string>> order_;
  Instant watched_since_;
};

}  // namespace sublet::agent
