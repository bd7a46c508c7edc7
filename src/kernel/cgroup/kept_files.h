#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "base/fd.h"

namespace sublet::kernel {

class CgroupDir;

// The cgroup files that the process keeps open. That is only a saving, so they give way to the folders, each of which
// needs a descriptor. Any thread may use it.
class KeptFiles {
 public:
  static KeptFiles& of_this_process();

  // Closes every file once they and the folders take half of the limit on open files.
  void add_folder();
  void remove_folder(const CgroupDir* folder);

  [[nodiscard]] std::shared_ptr<Fd> find(const CgroupDir* folder, std::string_view name);
  // Keeps it only while they and the folders take under a quarter of the limit.
  void offer(const CgroupDir* folder, std::string_view name, Fd file);
  void forget(const CgroupDir* folder, std::string_view name);

 private:
  std::mutex mutex_;
  std::size_t folders_ = 0;
  std::map<std::pair<const CgroupDir*, std::string>, std::shared_ptr<Fd>> files_;
};

}  // namespace sublet::kernel
