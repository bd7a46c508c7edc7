#pragma once

#include "kernel/cgroup/alarms.h"
#include "model/settings/policy.h"
#include "model/snapshot.h"
#include "state/state_worker.h"

namespace sublet::agent {

// Looks at the memory totals between rounds, and calls for a round when they have moved. The kernel's events prompt
// a look. So does a timer, the sooner the less room is left, since a full page cache can keep those events silent.
class MemoryWatch {
 public:
  using ReadBounds = std::function<std::vector<MemoryBound>(Instant)>;

  MemoryWatch(EventLoop& loop, StateWorker& state_worker, ReadBounds read_bounds, Callback moved);

  // Call both after each round. `group` holds the batch, and can be null.
  void arm(const MemoryPolicy& policy, const std::shared_ptr<kernel::CgroupDir>& group, Bytes limit);
  void follow(const Snapshot& snapshot, bool enabled);
  void look();

  [[nodiscard]] const std::vector<std::string>& armed() const { return armed_; }

 private:
  void schedule(const std::vector<MemoryBound>& bounds);

  EventLoop& loop_;
  StateWorker& state_worker_;
  ReadBounds read_bounds_;
  Callback moved_;
  std::shared_ptr<kernel::MemoryAlarms> alarms_;
  std::vector<std::string> armed_;
  std::vector<MemoryBound> last_round_;  // Empty while there is nothing to take back.
  MemoryPolicy policy_;
  std::pair<std::int64_t, Bytes> armed_for_;  // The group's inode, and the limit.
  Millicores cpus_;
  Instant looked_at_;
  Timer timer_;
};

}  // namespace sublet::agent
