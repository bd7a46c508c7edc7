#include "kernel/cgroup/mounts.h"

#include <algorithm>

#include "base/file.h"
#include "base/text.h"

namespace sublet::kernel {
namespace {

// mountinfo writes a space as \040.
std::string unescape(std::string_view text) {
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\\' && at + 3 < text.size()) {
      plain += static_cast<char>((text[at + 1] - '0') * 64 + (text[at + 2] - '0') * 8 + (text[at + 3] - '0'));
      at += 3;
    } else {
      plain += text[at];
    }
  }
  return plain;
}

std::string locate_in(const Mount& mount, std::string_view cgroup) {
  if (mount.point.empty() || !is_within(cgroup, mount.root) || cgroup.starts_with("/..")) return {};
  if (mount.root != "/") cgroup.remove_prefix(mount.root.size());
  return cgroup == "/" ? mount.point : mount.point + std::string(cgroup);
}

// A hierarchy can be mounted twice. The mount that shows the most of it is the useful one.
void prefer_widest(Mount& chosen, const Mount& found) {
  if (chosen.point.empty() || found.root.size() < chosen.root.size()) chosen = found;
}

}  // namespace

CgroupPaths beneath(CgroupPaths parent, std::string_view name) {
  for (std::string& path : parent.all) {
    if (!path.empty()) path += fmt::format("/{}", name);
  }
  return parent;
}

std::string_view CgroupMounts::mode() const {
  if (version == CgroupVersion::v2) return "v2";
  return mounts[Hierarchy::unified].point.empty() ? "v1" : "hybrid";
}

CgroupPaths CgroupMounts::locate(std::string_view cgroup) const {
  CgroupPaths paths;
  for (const Hierarchy hierarchy : kHostHierarchies) paths[hierarchy] = locate_in(mounts[hierarchy], cgroup);
  return paths;
}

// 4:cpu,cpuacct:/system.slice
// 0::/system.slice
CgroupPaths CgroupMounts::locate_process(std::string_view memberships, std::span<const Hierarchy> wanted) const {
  CgroupPaths paths;
  for (std::string_view line : split(memberships, '\n')) {
    line.remove_prefix(line.find(':') + 1);
    const std::string_view controllers = line.substr(0, line.find(':'));
    line.remove_prefix(line.find(':') + 1);
    for (const Hierarchy hierarchy : wanted) {
      const bool on_v2 = version == CgroupVersion::v2 || hierarchy == Hierarchy::unified;
      if (on_v2 ? controllers.empty() : has_word(controllers, ',', to_string(hierarchy))) {
        paths[hierarchy] = locate_in(mounts[hierarchy], line);
      }
    }
  }
  return paths;
}

// 37 36 0:33 / /sys/fs/cgroup/cpu rw,relatime shared:9 - cgroup cgroup rw,cpu
Result<CgroupMounts> parse_mounts(std::string_view mountinfo) {
  CgroupMounts found;
  for (const std::string_view line : split(mountinfo, '\n')) {
    const auto words = split(line, ' ');
    const auto dash = std::ranges::find(words, "-");
    if (dash - words.begin() < 6 || words.end() - dash < 3) continue;
    const Mount mount{unescape(words[4]), unescape(words[3])};
    for (const Hierarchy hierarchy : kAllHierarchies) {
      const bool serves = hierarchy == Hierarchy::unified
                              ? dash[1] == "cgroup2"
                              : dash[1] == "cgroup" && has_word(words.back(), ',', to_string(hierarchy));
      if (serves) prefer_widest(found.mounts[hierarchy], mount);
    }
  }

  const auto mounted = [&](Hierarchy hierarchy) { return !found.mounts[hierarchy].point.empty(); };
  if (mounted(Hierarchy::cpu) != mounted(Hierarchy::memory)) {
    return fail("cgroup v1 has only one of the cpu and memory controllers mounted; both must be on one version");
  }
  if (mounted(Hierarchy::cpu)) {
    found.version = CgroupVersion::v1;
    if (!mounted(Hierarchy::cpuacct)) return fail("cgroup v1 has no cpuacct controller mounted");
    return found;
  }
  if (!mounted(Hierarchy::unified)) return fail("no cgroup file system is mounted");
  found.mounts.all.fill(Mount(found.mounts[Hierarchy::unified]));
  return found;
}

Result<CgroupMounts> probe_mounts() {
  ASSIGN_OR_RETURN(const auto mountinfo, read_file("/proc/self/mountinfo"));
  return parse_mounts(mountinfo);
}

Result<CgroupPaths> cgroup_of_process(const CgroupMounts& mounts, std::string_view pid,
                                      std::span<const Hierarchy> wanted) {
  ASSIGN_OR_RETURN(const auto memberships, read_file(fmt::format("/proc/{}/cgroup", pid)));
  return mounts.locate_process(memberships, wanted);
}

}  // namespace sublet::kernel
