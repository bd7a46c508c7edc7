#include "kernel/cgroup/kept_files.h"

#include <sys/resource.h>

namespace sublet::kernel {
namespace {

std::size_t most_open_files() {
  rlimit limit{};
  return ::getrlimit(RLIMIT_NOFILE, &limit) == 0 ? limit.rlim_cur : 0;
}

}  // namespace

KeptFiles& KeptFiles::of_this_process() {
  static auto* const kFiles = new KeptFiles;  // Never destroyed, since a worker can outlive main().
  return *kFiles;
}

void KeptFiles::add_folder() {
  const std::lock_guard lock(mutex_);
  if (++folders_ + files_.size() > most_open_files() / 2) files_.clear();
}

void KeptFiles::remove_folder(const CgroupDir* folder) {
  const std::lock_guard lock(mutex_);
  --folders_;
  auto file = files_.lower_bound({folder, ""});
  while (file != files_.end() && file->first.first == folder) file = files_.erase(file);
}

std::shared_ptr<Fd> KeptFiles::find(const CgroupDir* folder, std::string_view name) {
  const std::lock_guard lock(mutex_);
  const auto kept = files_.find({folder, std::string(name)});
  return kept != files_.end() ? kept->second : nullptr;
}

void KeptFiles::offer(const CgroupDir* folder, std::string_view name, Fd file) {
  const std::lock_guard lock(mutex_);
  if (folders_ + files_.size() >= most_open_files() / 4) return;
  files_[{folder, std::string(name)}] = std::make_shared<Fd>(std::move(file));
}

void KeptFiles::forget(const CgroupDir* folder, std::string_view name) {
  const std::lock_guard lock(mutex_);
  files_.erase({folder, std::string(name)});
}

}  // namespace sublet::kernel
