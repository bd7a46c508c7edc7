#pragma once

#include <string>
#include <vector>

#include "kernel/cgroup/cgroup_dir.h"
#include "model/cpus.h"

namespace sublet::kernel {

// All that this machine can ever have, online or not.
const CpuSet& possible_cpus();
const CpuSet& possible_numa_nodes();

// The online CPUs that a group may use. It fails where the cpuset controller is off.
Result<CpuSet> read_effective_cpus(const CgroupDir& dir);

// Where each of `cpus` lies. One of which sysfs says nothing is a core of its own, on NUMA node 0.
std::vector<Cpu> read_topology(const CpuSet& cpus, const std::string& system = "/sys/devices/system");

}  // namespace sublet::kernel
