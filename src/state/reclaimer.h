#pragma once

#include <set>

#include "state/executor.h"

namespace sublet::agent {

// Drops page cache on a thread of its own. A group that is still being worked on is not asked again.
class Reclaimer {
 public:
  // Background reclaim has a reclaimer of its own, so that taking back never waits for it.
  Reclaimer(EventLoop& loop, StateWorker& state_worker, bool in_background = false)
      : state_worker_(state_worker), in_background_(in_background), worker_(loop) {}

  void apply(const Plan& plan, const Locate& locate);
  [[nodiscard]] const std::optional<Skip>& failure() const { return failure_; }

 private:
  bool is_worth_noting(const Target& target);

  StateWorker& state_worker_;
  bool in_background_;
  std::map<Target, Instant> noted_at_;
  std::set<Target> busy_;
  std::optional<Skip> failure_;
  Worker worker_;
};

}  // namespace sublet::agent
