#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>

#include "base/enum_array.h"
#include "base/error.h"
#include "model/knob.h"

namespace sublet::kernel {

enum class CgroupVersion { v1 = 1, v2 = 2 };

using sublet::Hierarchy;

// Those in which every group is looked for. On a node, the rest are opened only for the pods that need them.
inline constexpr std::array kHierarchies = {Hierarchy::cpu, Hierarchy::cpuacct, Hierarchy::memory, Hierarchy::unified};
// Those in which a standalone agent makes its groups, and looks for those that a policy names.
inline constexpr std::array kHostHierarchies = {Hierarchy::cpu,     Hierarchy::cpuacct, Hierarchy::memory,
                                                Hierarchy::unified, Hierarchy::blkio,   Hierarchy::pids};
inline constexpr std::array kAllHierarchies = {Hierarchy::cpu,     Hierarchy::cpuacct, Hierarchy::memory,
                                               Hierarchy::unified, Hierarchy::cpuset,  Hierarchy::blkio,
                                               Hierarchy::pids};

template <class T>
using ByHierarchy = EnumArray<Hierarchy, T, kAllHierarchies.size()>;

// A cgroup's folder in each hierarchy, or empty where it has none.
using CgroupPaths = ByHierarchy<std::string>;

CgroupPaths beneath(CgroupPaths parent, std::string_view name);

struct Mount {
  std::string point;
  std::string root;  // The cgroup that shows there: in a container, not always "/".
};

struct CgroupMounts {
  CgroupVersion version = CgroupVersion::v2;
  ByHierarchy<Mount> mounts;

  // "v1", "hybrid" or "v2".
  [[nodiscard]] std::string_view mode() const;

  // Where a cgroup with this path, as /proc/PID/cgroup would show it, is in each hierarchy.
  [[nodiscard]] CgroupPaths locate(std::string_view cgroup) const;

  // The same for the whole text of a /proc/PID/cgroup.
  [[nodiscard]] CgroupPaths locate_process(std::string_view memberships,
                                           std::span<const Hierarchy> wanted = kHostHierarchies) const;
};

Result<CgroupMounts> parse_mounts(std::string_view mountinfo);
Result<CgroupMounts> probe_mounts();

// `pid` is a number or "self".
Result<CgroupPaths> cgroup_of_process(const CgroupMounts& mounts, std::string_view pid,
                                      std::span<const Hierarchy> wanted = kHostHierarchies);

}  // namespace sublet::kernel
