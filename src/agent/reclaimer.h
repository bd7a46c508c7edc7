#pragma once

#include <set>

#include "agent/executor.h"

namespace sublet::agent {

// Drops page cache on a thread of its own. A group that is still being worked on is not asked again.
class Reclaimer {
 public:
  Reclaimer(EventLoop& loop, Clerk& clerk) : clerk_(clerk), worker_(loop) {}

  void apply(const Plan& plan, const Locate& locate);
  [[nodiscard]] const std::optional<Skip>& failure() const { return failure_; }

 private:
  Clerk& clerk_;
  std::set<Target> busy_;
  std::optional<Skip> failure_;
  Worker worker_;
};

}  // namespace sublet::agent
