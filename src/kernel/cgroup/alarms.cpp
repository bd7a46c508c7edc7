#include "kernel/cgroup/alarms.h"

#include <fcntl.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>

#include "base/file.h"

namespace sublet::kernel {

MemoryAlarms::MemoryAlarms(EventLoop& loop, Callback raised)
    : epoll_(::epoll_create1(EPOLL_CLOEXEC)), counter_(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  watch(counter_, EPOLLIN);
  subscription_ = Subscription::readable(loop, epoll_.get(), [this, raised = std::move(raised)] {
    epoll_event events[8];
    ::epoll_wait(epoll_.get(), events, std::size(events), 0);
    raised();
  });
}

// Edge-triggered, so that nothing has to be read, and a removed group's files signal once and not for ever.
bool MemoryAlarms::watch(const Fd& file, std::uint32_t events) {
  epoll_event event{.events = events | EPOLLET};
  return ::epoll_ctl(epoll_.get(), EPOLL_CTL_ADD, file.get(), &event) == 0;
}

bool MemoryAlarms::arm_pressure(Fd file) {
  // 5% of the window. Without CAP_SYS_RESOURCE, the window must be a multiple of two seconds.
  const bool armed = write_all(file.get(), "some 25000 500000\n") || write_all(file.get(), "some 100000 2000000\n");
  if (!armed || !watch(file, EPOLLPRI)) return false;
  files_.push_back(std::move(file));
  return true;
}

bool MemoryAlarms::arm_v1_event(const CgroupDir& memory, const char* file, const std::string& argument) {
  const auto subject = memory.open_file(file, O_RDONLY);
  return subject &&
         memory.write("cgroup.event_control", fmt::format("{} {} {}", counter_.get(), subject->get(), argument));
}

std::vector<std::string> MemoryAlarms::arm_machine() {
  if (!arm_pressure(Fd(::open("/proc/pressure/memory", O_RDWR | O_NONBLOCK | O_CLOEXEC)))) return {};
  return {"machine pressure"};
}

std::vector<std::string> MemoryAlarms::arm_group(const CgroupDir& memory, const std::vector<Bytes>& thresholds) {
  std::vector<std::string> armed;
  if (memory.version() == CgroupVersion::v1) {
    bool all = !thresholds.empty();
    for (const Bytes threshold : thresholds) {
      all = arm_v1_event(memory, "memory.usage_in_bytes", std::to_string(threshold.count)) && all;
    }
    if (all) armed.emplace_back("usage thresholds");
    return armed;
  }
  if (auto file = memory.open_file("memory.pressure", O_RDWR | O_NONBLOCK); file && arm_pressure(std::move(*file))) {
    armed.emplace_back("pool pressure");
  }
  if (auto file = memory.open_file("memory.events", O_RDONLY); file && watch(*file, EPOLLPRI)) {
    files_.push_back(std::move(*file));
    armed.emplace_back("memory.events");
  }
  return armed;
}

}  // namespace sublet::kernel
