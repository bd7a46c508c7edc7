#include "kernel/cgroup/cgroup.h"

#include <algorithm>

#include "kernel/cgroup/knobs.h"

namespace sublet::kernel {

Result<Cgroup> Cgroup::open(const CgroupPaths& paths, std::span<const Hierarchy> wanted) {
  Cgroup cgroup;
  Error last{"it is outside the cgroups mounted here", ENOENT};
  for (const Hierarchy hierarchy : wanted) {
    const std::string& path = paths[hierarchy];
    if (path.empty()) continue;
    const auto* shared =
        std::ranges::find_if(cgroup.dirs_.all, [&](const auto& dir) { return dir && dir->path() == path; });
    if (shared != cgroup.dirs_.all.end()) {
      cgroup.dirs_[hierarchy] = *shared;
    } else if (const auto opened = CgroupDir::open(path)) {
      cgroup.dirs_[hierarchy] = *opened;
    } else if (opened.error().code == ENOENT) {
      if (hierarchy == Hierarchy::memory) last = opened.error();
    } else {
      return std::unexpected(opened.error());
    }
  }
  if (!cgroup.membership()) return std::unexpected(last);
  return cgroup;
}

std::string Cgroup::path_in(Hierarchy hierarchy, const CgroupPaths& above) const {
  const std::string& top = above[hierarchy];
  return top.empty() ? "" : top + membership()->path().substr(above[Hierarchy::memory].size());
}

void Cgroup::open_in(Hierarchy hierarchy, const CgroupPaths& above) {
  std::shared_ptr<CgroupDir>& dir = dirs_[hierarchy];
  if (dir) return;
  const std::string path = path_in(hierarchy, above);
  dir = membership()->path() == path ? membership() : CgroupDir::open(path).value_or(nullptr);
}

bool Cgroup::has(Knob knob) const {
  const auto& dir = dirs_[spec_of(knob).hierarchy];
  return dir && dir->has(file_of(knob, dir->version()));
}

CgroupPaths Cgroup::paths(std::span<const Hierarchy> wanted) const {
  CgroupPaths paths;
  for (const Hierarchy hierarchy : wanted) {
    if (dirs_[hierarchy]) paths[hierarchy] = dirs_[hierarchy]->path();
  }
  return paths;
}

const std::shared_ptr<CgroupDir>& Cgroup::membership() const {
  for (const Hierarchy hierarchy : {Hierarchy::memory, Hierarchy::cpu, Hierarchy::cpuacct}) {
    if (dirs_[hierarchy]) return dirs_[hierarchy];
  }
  return dirs_[Hierarchy::unified];
}

}  // namespace sublet::kernel
