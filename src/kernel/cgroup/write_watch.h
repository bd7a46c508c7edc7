#pragma once

#include <map>
#include <memory>

#include "base/event_loop.h"

namespace sublet::kernel {

// Hears of writes in cgroups. Without inotify it hears nothing, and each round finds drift, only later.
class WriteWatch {
 public:
  using Folder = std::pair<std::int64_t, std::string_view>;  // Its inode and path.

  struct Flag {
    bool is_written = false;
  };

  WriteWatch(EventLoop& loop, Callback disturbed);
  WriteWatch(const WriteWatch&) = delete;
  WriteWatch& operator=(const WriteWatch&) = delete;

  // Replaces the set of folders for which `disturbed` is called: at a write, and when the group empties or gets a
  // child.
  void call_back_for(const std::vector<Folder>& folders);
  // Says whether anybody has written there since, so that values need not be read again. Only the first write is heard,
  // so a busy group costs no more than a quiet one. Null when no more can be had. It must not outlive this.
  std::shared_ptr<const Flag> flag_for(const Folder& folder);
  // Brings every flag up to date.
  void collect();

 private:
  [[nodiscard]] bool calls_back(int watch) const;
  void raise_flag(int watch);

  Fd inotify_;
  Callback disturbed_;
  std::map<std::pair<std::int64_t, std::string>, int> calling_back_;  // The watches, by inode and path.
  std::map<int, std::weak_ptr<Flag>> unraised_;                       // By watch.
  std::unique_ptr<Subscription> subscription_;
};

}  // namespace sublet::kernel
