#include "kernel/cgroup/write_watch.h"

#include <sys/inotify.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

namespace sublet::kernel {
namespace {

// The kubelet draws on the same allowance of watches, which is 8,192 before Linux 5.11.
constexpr std::size_t kMostFlags = 2048;

// Counters that the kernel bumps, as against values that somebody wrote.
bool is_a_counter(std::string_view file) { return file.contains(".events") && file != "cgroup.events"; }

}  // namespace

WriteWatch::WriteWatch(EventLoop& loop, Callback disturbed)
    : inotify_(::inotify_init1(IN_CLOEXEC | IN_NONBLOCK)), disturbed_(std::move(disturbed)) {
  if (inotify_) subscription_ = Subscription::readable(loop, inotify_.get(), [this] { collect(); });
}

bool WriteWatch::calls_back(int watch) const {
  return std::ranges::any_of(calling_back_, [&](const auto& each) { return each.second == watch; });
}

// A folder has one watch, whose kind is that of the latest call to add it.
void WriteWatch::call_back_for(const std::vector<Folder>& folders) {
  auto stale = std::exchange(calling_back_, {});
  for (const Folder& folder : folders) {
    const std::pair<std::int64_t, std::string> key(folder);
    if (auto kept = stale.extract(key)) {
      calling_back_.insert(std::move(kept));
    } else if (!calling_back_.contains(key)) {
      calling_back_[key] = ::inotify_add_watch(inotify_.get(), key.second.c_str(), IN_MODIFY | IN_CREATE | IN_ONLYDIR);
    }
  }
  for (const auto& [key, watch] : stale) {
    if (calls_back(watch)) continue;  // A cgroup that was made anew under its old name.
    ::inotify_rm_watch(inotify_.get(), watch);
    raise_flag(watch);
  }
}

std::shared_ptr<const WriteWatch::Flag> WriteWatch::flag_for(const Folder& folder) {
  if (unraised_.size() >= kMostFlags) return nullptr;
  const std::pair<std::int64_t, std::string> key(folder);
  const auto lasting = calling_back_.find(key);
  const int watch = lasting != calling_back_.end()
                        ? lasting->second
                        : ::inotify_add_watch(inotify_.get(), key.second.c_str(), IN_MODIFY | IN_ONLYDIR | IN_ONESHOT);
  if (watch < 0) return nullptr;
  std::weak_ptr<Flag>& known = unraised_[watch];
  if (auto shared = known.lock()) return shared;
  std::shared_ptr<Flag> flag(new Flag, [this, watch](Flag* unused) {
    if (!unused->is_written && unraised_.erase(watch) > 0 && !calls_back(watch))
      ::inotify_rm_watch(inotify_.get(), watch);
    std::default_delete<Flag>()(unused);
  });
  known = flag;
  return flag;
}

void WriteWatch::raise_flag(int watch) {
  if (const auto found = unraised_.extract(watch)) found.mapped().lock()->is_written = true;
}

void WriteWatch::collect() {
  bool is_disturbed = false;
  alignas(inotify_event) char buffer[4096];
  for (ssize_t size = 0; (size = ::read(inotify_.get(), buffer, sizeof buffer)) > 0;) {
    inotify_event event{};
    for (const char* at = buffer; at < buffer + size; at += sizeof event + event.len) {
      std::memcpy(&event, at, sizeof event);
      const bool has_overflowed = event.wd < 0;
      const bool is_news = !is_a_counter(event.len > 0 ? at + sizeof event : "");
      is_disturbed = is_disturbed || has_overflowed || (is_news && calls_back(event.wd));
      raise_flag(event.wd);
      while (has_overflowed && !unraised_.empty()) {
        if (!calls_back(unraised_.begin()->first)) ::inotify_rm_watch(inotify_.get(), unraised_.begin()->first);
        raise_flag(unraised_.begin()->first);
      }
    }
  }
  if (is_disturbed) disturbed_();
}

}  // namespace sublet::kernel
