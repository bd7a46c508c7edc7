#include "kernel/topology.h"

#include "base/file.h"
#include "base/text.h"

namespace sublet::kernel {
namespace {

CpuSet read_list(const std::string& path) { return parse_cpu_set(read_file(path).value_or("")).value_or(CpuSet{}); }

}  // namespace

const CpuSet& possible_cpus() {
  static const CpuSet kPossible = read_list("/sys/devices/system/cpu/possible");
  return kPossible;
}

const CpuSet& possible_numa_nodes() {
  static const CpuSet kPossible = read_list("/sys/devices/system/node/possible");
  return kPossible;
}

Result<CpuSet> read_effective_cpus(const CgroupDir& dir) {
  ASSIGN_OR_RETURN(const auto text,
                   dir.read(dir.version() == CgroupVersion::v1 ? "cpuset.effective_cpus" : "cpuset.cpus.effective"));
  return parse_cpu_set(text);
}

std::vector<Cpu> read_topology(const CpuSet& cpus, const std::string& system) {
  std::vector<Cpu> found;
  for (const int id : cpus.ids()) {
    // Core ids repeat from socket to socket, so a core goes by its first thread.
    const CpuSet siblings = read_list(fmt::format("{}/cpu/cpu{}/topology/thread_siblings_list", system, id));
    found.push_back({id, siblings.empty() ? id : siblings.ids().front()});
  }
  const CpuSet nodes = read_list(system + "/node/online");
  for (const int node : nodes.ids()) {
    const CpuSet members = read_list(fmt::format("{}/node/node{}/cpulist", system, node));
    for (Cpu& cpu : found) {
      if (members.contains(cpu.id)) cpu.numa_node = node;
    }
  }
  return found;
}

}  // namespace sublet::kernel
