#pragma once

#include "descheduler/plan/settings.h"
#include "descheduler/readers/object_store.h"
#include "kube/watch.h"

namespace sublet::descheduler {

// Keeps the objects in step with the API server, for the kinds that a policy needs.
class ClusterCache {
 public:
  // `health_changed` is called when problems() may have.
  ClusterCache(EventLoop& loop, kube::Client& client, const Policy& policy, const Callback& health_changed);

  // Why the objects may be behind the server or incomplete, if they may.
  [[nodiscard]] std::vector<std::string> problems() const;
  // The first thing that went wrong, as opposed to a list that has yet to end.
  [[nodiscard]] const std::optional<std::string>& first_failure() const { return first_failure_; }

  ObjectStore objects;

 private:
  void put(std::string_view kind, const Tree& object);

  std::vector<std::unique_ptr<kube::Watch>> watches_;
  std::optional<std::string> first_failure_;
  kube::TokenBucket complaints_{1min, 10};
};

}  // namespace sublet::descheduler
