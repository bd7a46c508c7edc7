#include "kernel/cgroup/write_traps.h"

#include <sys/inotify.h>

#include "kernel/inotify.h"

namespace sublet::kernel {
namespace {

// The kubelet draws on the same allowance of watches, which is 8,192 before Linux 5.11.
constexpr std::size_t kMostTraps = 2048;

}  // namespace

WriteTraps::WriteTraps() : inotify_(::inotify_init1(IN_CLOEXEC | IN_NONBLOCK)) {}

std::shared_ptr<const WriteTraps::Trap> WriteTraps::set(const CgroupDir& dir) {
  if (!inotify_ || unsprung_.size() >= kMostTraps) return nullptr;
  const int watch = ::inotify_add_watch(inotify_.get(), dir.path().c_str(), IN_MODIFY | IN_ONESHOT | IN_ONLYDIR);
  if (watch < 0) return nullptr;
  std::weak_ptr<Trap>& known = unsprung_[watch];
  if (auto shared = known.lock()) return shared;
  const auto take_up = [this, watch](Trap* trap) {
    if (unsprung_.erase(watch) > 0) ::inotify_rm_watch(inotify_.get(), watch);
    std::default_delete<Trap>()(trap);
  };
  std::shared_ptr<Trap> trap(new Trap, take_up);
  known = trap;
  return trap;
}

void WriteTraps::spring(int watch) {
  const auto found = unsprung_.extract(watch);
  if (found) found.mapped().lock()->has_sprung = true;
}

void WriteTraps::collect() {
  drain_inotify(inotify_, [this](int watch, std::string_view) {
    if (watch >= 0) return spring(watch);
    while (!unsprung_.empty()) {  // The queue overflowed.
      ::inotify_rm_watch(inotify_.get(), unsprung_.begin()->first);
      spring(unsprung_.begin()->first);
    }
  });
}

}  // namespace sublet::kernel
