#pragma once

#include <memory>
#include <unordered_map>

#include "kernel/cgroup/cgroup_dir.h"

namespace sublet::kernel {

// Tells whether anybody has written in a cgroup, so that its values need not be read again. It wakes nobody, and a trap
// springs only once, so a busy group costs no more than a quiet one.
class WriteTraps {
 public:
  struct Trap {
    bool has_sprung = false;
  };

  WriteTraps();
  WriteTraps(const WriteTraps&) = delete;
  WriteTraps& operator=(const WriteTraps&) = delete;

  // Null when no more can be had. It must not outlive this.
  std::shared_ptr<const Trap> set(const CgroupDir& dir);
  // Brings every trap up to date.
  void collect();

 private:
  void spring(int watch);

  Fd inotify_;
  std::unordered_map<int, std::weak_ptr<Trap>> unsprung_;  // By watch descriptor.
};

}  // namespace sublet::kernel
