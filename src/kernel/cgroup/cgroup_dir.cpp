#include "kernel/cgroup/cgroup_dir.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/statfs.h>

#include <algorithm>

#include "base/file.h"
#include "base/text.h"
#include "kernel/cgroup/kept_files.h"

namespace sublet::kernel {
namespace {

constexpr int kDeepestWalk = 32;

}  // namespace

std::vector<std::string> child_cgroups(const std::string& path) {
  std::vector<std::string> children;
  for (const DirectoryEntry& entry : list_directory(path).value_or(std::vector<DirectoryEntry>{})) {
    if (entry.is_directory) children.push_back(path + '/' + entry.name);
  }
  return children;
}

CgroupDir::CgroupDir(std::string path, Fd descriptor, std::int64_t inode, CgroupVersion version)
    : path_(std::move(path)), descriptor_(std::move(descriptor)), inode_(inode), version_(version) {
  KeptFiles::of_this_process().add_folder();
}

CgroupDir::~CgroupDir() { KeptFiles::of_this_process().remove_folder(this); }

Result<std::shared_ptr<CgroupDir>> CgroupDir::open(const std::string& path) {
  // A container has them read-only, so the chart mounts the node's beneath /host.
  const bool is_settings = path == kVmSettings || path == kReaperSettings;
  const std::string place = is_settings && is_directory("/host" + path) ? "/host" + path : path;
  Fd descriptor(::open(place.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  struct stat status{};
  struct statfs system{};
  if (!descriptor || ::fstat(descriptor.get(), &status) != 0 || ::fstatfs(descriptor.get(), &system) != 0) {
    return fail_errno("{}", path);
  }
  if (is_settings && (system.f_type == PROC_SUPER_MAGIC || system.f_type == SYSFS_MAGIC)) {
    return std::shared_ptr<CgroupDir>(new CgroupDir(path, std::move(descriptor), 0, CgroupVersion::v2));
  }
  if (system.f_type != CGROUP_SUPER_MAGIC && system.f_type != CGROUP2_SUPER_MAGIC) {
    return fail("{} is not a cgroup", path);
  }
  const CgroupVersion version = system.f_type == CGROUP2_SUPER_MAGIC ? CgroupVersion::v2 : CgroupVersion::v1;
  return std::shared_ptr<CgroupDir>(
      new CgroupDir(path, std::move(descriptor), static_cast<std::int64_t>(status.st_ino), version));
}

bool CgroupDir::has(const char* file) const { return ::faccessat(descriptor_.get(), file, F_OK, 0) == 0; }

Result<Fd> CgroupDir::open_file(const char* file, int flags) const {
  Fd opened(::openat(descriptor_.get(), file, flags | O_CLOEXEC));
  if (!opened) return fail_errno("{}/{}", path_, file);
  return opened;
}

Result<std::string> CgroupDir::read(const char* file, bool often) const {
  const std::lock_guard lock(mutex_);
  KeptFiles& kept_files = KeptFiles::of_this_process();
  if (const auto kept = kept_files.find(this, file)) {
    if (auto text = reread(kept->get())) return text;
    kept_files.forget(this, file);  // Turning a controller off and on again makes its files anew.
  }
  ASSIGN_OR_RETURN(auto opened, open_file(file, O_RDONLY));
  auto text = reread(opened.get());
  if (!text) return std::unexpected(text.error().during("{}/{}", path_, file));
  if (often) kept_files.offer(this, file, std::move(opened));
  return text;
}

Result<> CgroupDir::write(const char* file, std::string_view text) const {
  ASSIGN_OR_RETURN(const auto opened, open_file(file, O_WRONLY));
  if (::write(opened.get(), text.data(), text.size()) < 0) return fail_errno("writing {} to {}/{}", text, path_, file);
  return {};
}

// Opens the file anew, since v1 gives a descriptor the same list each time.
void CgroupDir::list_members(const char* file, int levels_down, std::vector<pid_t>& members) const {
  const auto opened = open_file(file, O_RDONLY);
  if (!opened) return;
  const std::string text = read_to_end(opened->get(), 64_MiB).value_or("");
  for (const std::string_view line : split(text, '\n')) {
    // A process in another PID namespace shows as 0, which kill() would take for our own group.
    if (const auto id = parse_integer(line); id > 0) members.push_back(static_cast<pid_t>(*id));
  }
  if (levels_down == 0) return;
  for (const std::string& path : child_cgroups(path_)) {
    if (const auto child = open(path)) (*child)->list_members(file, levels_down - 1, members);
  }
}

std::vector<pid_t> CgroupDir::own_processes() const {
  std::vector<pid_t> members;
  list_members("cgroup.procs", 0, members);
  return members;
}

std::vector<pid_t> CgroupDir::processes() const {
  std::vector<pid_t> members;
  list_members("cgroup.procs", kDeepestWalk, members);
  std::ranges::sort(members);
  members.erase(std::unique(members.begin(), members.end()), members.end());
  return members;
}

std::vector<pid_t> CgroupDir::threads() const {
  std::vector<pid_t> members;
  list_members(version_ == CgroupVersion::v2 ? "cgroup.threads" : "tasks", kDeepestWalk, members);
  return members;
}

bool CgroupDir::is_populated() const {
  if (version_ == CgroupVersion::v1) return !own_processes().empty() || !processes().empty();
  return read("cgroup.events").value_or("").contains("populated 1");
}

Result<> remove_cgroup(const std::string& path) {
  for (const std::string& child : child_cgroups(path)) RETURN_IF_FAILED(remove_cgroup(child));
  if (::rmdir(path.c_str()) != 0 && errno != ENOENT) return fail_errno("removing {}", path);
  return {};
}

}  // namespace sublet::kernel
