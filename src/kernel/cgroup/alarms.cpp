#include "kernel/cgroup/alarms.h"

#include <fcntl.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>

#include "base/file.h"
#include "kernel/inotify.h"

namespace sublet::kernel {
namespace {

// Counters that the kernel bumps, as against values that somebody wrote.
bool is_a_counter(std::string_view file) { return file.contains(".events") && file != "cgroup.events"; }

}  // namespace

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

WriteAlarms::WriteAlarms(EventLoop& loop, Callback raised) : inotify_(::inotify_init1(IN_CLOEXEC | IN_NONBLOCK)) {
  if (!inotify_) return;  // Each round finds drift too, only later.
  subscription_ = Subscription::readable(loop, inotify_.get(), [this, raised = std::move(raised)] {
    bool written = false;
    drain_inotify(inotify_, [&](int, std::string_view file) { written = written || !is_a_counter(file); });
    if (written) raised();
  });
}

void WriteAlarms::watch(const std::vector<const CgroupDir*>& dirs) {
  auto stale = std::exchange(watches_, {});
  for (const CgroupDir* dir : dirs) {
    const std::pair key{dir->inode(), dir->path()};
    if (auto kept = stale.extract(key)) {
      watches_.insert(std::move(kept));
    } else if (!watches_.contains(key)) {
      watches_[key] = ::inotify_add_watch(inotify_.get(), dir->path().c_str(), IN_MODIFY | IN_CREATE | IN_ONLYDIR);
    }
  }
  for (const auto& [key, watch] : stale) ::inotify_rm_watch(inotify_.get(), watch);
}

}  // namespace sublet::kernel
