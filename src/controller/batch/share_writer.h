#pragma once

#include "kube/callback_guard.h"
#include "kube/client.h"

namespace sublet::controller {

// Tells the agents which namespaces should give back first. Each write goes to every node, so they are few.
class ShareWriter {
 public:
  ShareWriter(kube::Client& client, std::string own_namespace) : client_(client), space_(std::move(own_namespace)) {}

  // `over` has the furthest over first.
  void publish(std::vector<std::string> over);
  // Another leader may write meanwhile.
  void stand_by() { written_.reset(); }
  [[nodiscard]] const std::optional<std::string>& problem() const { return problem_; }

 private:
  kube::Client& client_;
  std::string space_;
  std::optional<std::vector<std::string>> written_;
  Instant write_after_;
  std::optional<std::string> problem_;
  kube::CallbackGuard guard_;
};

}  // namespace sublet::controller
