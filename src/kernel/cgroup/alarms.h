#pragma once

#include <vector>

#include "base/event_loop.h"
#include "base/units.h"
#include "kernel/cgroup/cgroup_dir.h"

namespace sublet::kernel {

// Calls back when the kernel signals that memory is short. None of these is sure to come: the caller also polls.
class MemoryAlarms {
 public:
  MemoryAlarms(EventLoop& loop, Callback raised);

  // Each says what it has armed, for reports. They can block for some milliseconds, and any one thread may call them.
  std::vector<std::string> arm_machine();
  std::vector<std::string> arm_group(const CgroupDir& memory, const std::vector<Bytes>& thresholds);

 private:
  bool arm_pressure(Fd file);
  bool arm_v1_event(const CgroupDir& memory, const char* file, const std::string& argument);
  bool watch(const Fd& file, std::uint32_t events);

  // Pressure files signal with POLLPRI, which libevent cannot ask for.
  Fd epoll_;
  Fd counter_;
  std::vector<Fd> files_;
  std::unique_ptr<Subscription> subscription_;
};

}  // namespace sublet::kernel
