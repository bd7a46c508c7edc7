#pragma once

#include "controller/fleet/reports.h"
#include "kube/events.h"

namespace sublet::controller {

// Marks the report of an agent that has gone silent, and keeps its node's offer at what the pods there hold. The
// agent's next write removes the mark.
class SilenceGuard {
 public:
  SilenceGuard(kube::Client& client, kube::Events& events, const Reports& reports);

  // Often, leading or not, so that a new leader knows how long it has been listening.
  void tend(bool is_leading);
  [[nodiscard]] const std::optional<std::string>& problem() const { return problem_; }

 private:
  struct NodeTask;

  void mark(const std::string& node, const Reports::Entry& entry);
  void close_offer(const std::string& node);
  void count_requests(const std::shared_ptr<NodeTask>& task);
  void finish(const std::string& node, const kube::Reply& reply, std::string_view verb, std::string_view resource,
              Duration pause);

  kube::Client& client_;
  kube::Events& events_;
  const Reports& reports_;
  Instant listening_since_ = Clock::now();
  std::map<std::string, Instant> due_at_;  // By node.
  std::map<std::string, std::shared_ptr<NodeTask>> tasks_;
  std::optional<std::string> problem_;
  kube::CallbackGuard guard_;
};

}  // namespace sublet::controller
