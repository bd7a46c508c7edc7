#pragma once

#include "agent/sampler.h"
#include "kernel/alarms.h"
#include "model/policy.h"

namespace sublet::agent {

// Looks at the memory totals between rounds, and calls for a round when they have moved. The kernel's events prompt
// a look. So does a timer, the sooner the less room is left, since a full page cache can keep those events silent.
class MemoryWatch {
 public:
  MemoryWatch(EventLoop& loop, Clerk& clerk, Sampler& sampler, Callback moved);

  // Call when the pool or the policy is new.
  void arm(const MemoryPolicy& policy, std::optional<Bytes> pool_limit);
  // Call after each round.
  void follow(const Snapshot& snapshot, bool enabled);

  [[nodiscard]] const std::vector<std::string>& armed() const { return armed_; }

 private:
  void look();
  void schedule(const std::vector<MemoryBound>& bounds);

  EventLoop& loop_;
  Clerk& clerk_;
  Sampler& sampler_;
  Callback moved_;
  std::shared_ptr<kernel::MemoryAlarms> alarms_;
  std::vector<std::string> armed_;
  std::vector<MemoryBound> last_round_;  // Empty while there is nothing to take back.
  Bytes fastest_growth_;                 // In a second.
  Instant looked_at_;
  Timer timer_;
};

}  // namespace sublet::agent
