#pragma once

#include "kernel/cgroup/cgroup_dir.h"
#include "model/numa.h"

namespace sublet::kernel {

inline constexpr const char* kNumaNodes = "/sys/devices/system/node";

Result<numa::Machine> read_numa_machine(const std::string& folder = kNumaNodes);

// What a node has free, or could free without ending a process.
Result<Bytes> read_available_memory(int node, const std::string& folder = kNumaNodes);

// From memory.numa_stat: what a group and those beneath it use on each node, without page cache.
Result<std::map<int, Bytes>> read_use_by_node(const CgroupDir& dir);
Result<std::map<int, Bytes>> parse_numa_stat(std::string_view text, CgroupVersion version, Bytes page);

}  // namespace sublet::kernel
