#pragma once

#include "kube/cache.h"

namespace sublet::controller {

// One of the two webhook configurations. The chart makes it, and the leader keeps the parts that change.
class Registration {
 public:
  // `resource` is "mutatingwebhookconfigurations" or the validating ones.
  Registration(EventLoop& loop, kube::Client& client, const std::string& resource);

  // With an empty `bundle`, the one that is there stays. Bindings are sent to us only while `silent_nodes` has some.
  void tend(const std::string& bundle, const std::vector<std::string>& silent_nodes = {});

  // The bundle that all its webhooks have. Empty if they differ.
  [[nodiscard]] std::string bundle() const;
  // Empty while there is none.
  [[nodiscard]] std::string uid() const;
  [[nodiscard]] std::optional<std::string> problem() const;

 private:
  kube::Client& client_;
  std::string resource_;
  kube::Cache<Tree> webhooks_;
  Instant write_after_;
  std::optional<std::string> write_problem_;
  kube::CallbackGuard guard_;
};

}  // namespace sublet::controller
