#pragma once

#include <sys/types.h>

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/fd.h"
#include "kernel/cgroup/mounts.h"

namespace sublet::kernel {

// One cgroup in one hierarchy. Files are opened relative to its descriptor, so a group made anew under the same
// name is never mistaken for it. Any thread may use it.
class CgroupDir {
 public:
  // kVmSettings and kReaperSettings open as cgroups that never go. Any other folder must be on a cgroup file system.
  static Result<std::shared_ptr<CgroupDir>> open(const std::string& path);
  CgroupDir(const CgroupDir&) = delete;
  CgroupDir& operator=(const CgroupDir&) = delete;
  ~CgroupDir();

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::int64_t inode() const { return inode_; }
  [[nodiscard]] CgroupVersion version() const { return version_; }
  [[nodiscard]] bool has(const char* file) const;
  [[nodiscard]] bool is_gone() const { return inode_ != 0 && !has("cgroup.procs"); }

  // Through a descriptor that is kept open, unless the file is seldom read.
  [[nodiscard]] Result<std::string> read(const char* file, bool often = true) const;
  [[nodiscard]] Result<> write(const char* file, std::string_view text) const;
  [[nodiscard]] Result<Fd> open_file(const char* file, int flags) const;

  [[nodiscard]] std::vector<pid_t> own_processes() const;
  // These cover the groups beneath it too.
  [[nodiscard]] std::vector<pid_t> processes() const;
  [[nodiscard]] std::vector<pid_t> threads() const;
  [[nodiscard]] bool is_populated() const;

 private:
  CgroupDir(std::string path, Fd descriptor, std::int64_t inode, CgroupVersion version);
  void list_members(const char* file, int levels_down, std::vector<pid_t>& members) const;

  std::string path_;
  Fd descriptor_;
  std::int64_t inode_;
  CgroupVersion version_;
  mutable std::mutex mutex_;  // A kept file has one reader at a time.
};

// Their paths.
std::vector<std::string> child_cgroups(const std::string& path);

// Removes a cgroup and those beneath it. Fails with EBUSY if any holds a process.
Result<> remove_cgroup(const std::string& path);

}  // namespace sublet::kernel
