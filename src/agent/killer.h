#pragma once

#include "base/worker.h"
#include "kernel/cgroup_dir.h"

namespace sublet::agent {

// Kills a cgroup's processes, and frees their memory on a thread of its own.
class Killer {
 public:
  explicit Killer(EventLoop& loop) : reaper_(loop) {}

  // `members` is the group's list, as just read.
  Result<> kill(const kernel::CgroupDir& group, const std::vector<pid_t>& members);

 private:
  Worker reaper_;
};

}  // namespace sublet::agent
