#include "agent/status.h"

#include <algorithm>

namespace sublet::agent {
namespace {

using formats::Tree;

template <class Quantity>
Tree account(const Snapshot& snapshot, Quantity capacity, Quantity lendable, std::optional<Quantity> Resources::* asked,
             std::optional<Quantity> Usage::* measured) {
  Quantity reserved;
  Quantity used;
  Quantity lent;
  for (const Pod& pod : snapshot.pods) {
    const Quantity use = (pod.usage.*measured).value_or(Quantity{});
    reserved += (pod.reserved.*asked).value_or(Quantity{});
    (pod.is_batch() ? lent : used) += use;
  }
  return Tree::map(
      {{"capacity", capacity}, {"reserved", reserved}, {"used", used}, {"lendable", lendable}, {"lent", lent}});
}

Tree resources_document(const Resources& resources) {
  return Tree::map({{"cpuMilli", resources.cpu}, {"memoryBytes", resources.memory}});
}

const char* state_of(const Workload& workload) {
  if (workload.is_empty()) return "empty";
  if (workload.pod().ending == Ending::no) return "running";
  return workload.pod().ending == Ending::terminating ? "terminating" : "killed";
}

Tree pod_document(const Workload& workload) {
  const Pod& pod = workload.pod();
  const kernel::CgroupPaths paths = workload.site().cgroup.paths();
  Tree cgroups = Tree::map();
  for (const kernel::Hierarchy hierarchy : kernel::kHierarchies) {
    if (!paths[hierarchy].empty()) cgroups.add(to_string(hierarchy), paths[hierarchy]);
  }
  return Tree::map({{"pod", to_string(pod.name)},
                    {"class", to_string(pod.pod_class)},
                    {"state", state_of(workload)},
                    {"reserved", resources_document(pod.reserved)},
                    {"limits", resources_document(pod.lent.limits)},
                    {"usage", Tree::map({{"cpuMilli", pod.usage.cpu},
                                         {"memoryBytes", pod.usage.memory},
                                         {"cacheBytes", pod.usage.cache},
                                         {"cpuWaitBasisPoints", pod.usage.cpu_wait},
                                         {"throttledBasisPoints", pod.usage.throttled},
                                         {"memoryStallBasisPoints", pod.usage.memory_stall}})},
                    {"unit", workload.site().unit},
                    {"cgroups", cgroups}});
}

}  // namespace

void add_accounts(Tree& status, const Snapshot& snapshot, const Lendable& lendable, const Workloads& workloads) {
  const Bytes memory = std::ranges::min(snapshot.node.memory, {}, &MemoryBound::capacity).capacity;
  status.add("cpuMilli", account(snapshot, snapshot.node.cpu_capacity, lendable.cpu, &Resources::cpu, &Usage::cpu));
  status.add("memoryBytes", account(snapshot, memory, lendable.memory, &Resources::memory, &Usage::memory));
  Tree pods = Tree::list();
  for (const auto& [name, workload] : workloads) pods.push(pod_document(workload));
  status.add("pods", std::move(pods));
}

}  // namespace sublet::agent
