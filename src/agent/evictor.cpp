#include "agent/evictor.h"

#include "kernel/cgroup/kubepods.h"
#include "kernel/cgroup/processes.h"

namespace sublet::agent {
namespace {

constexpr Bytes kLargestSandbox = 4_MiB;

// A container can be too new for the pod's status, so this goes by the cgroups. It spares the sandbox and the
// runtime's monitors, without which the kubelet would not learn why the containers ended.
std::vector<std::shared_ptr<kernel::CgroupDir>> groups_to_kill(const Workload& victim) {
  const auto& whole = victim.cgroup_ref()->cgroup.membership();
  if (!victim.pod().qos_class) return {whole};
  std::vector<std::shared_ptr<kernel::CgroupDir>> groups;
  for (const std::string& path : kernel::child_cgroups(whole->path())) {
    const auto dir = kernel::CgroupDir::open(path).value_or(nullptr);
    if (!dir || kernel::is_container_monitor(path)) continue;
    if (kernel::read_memory_use(*dir).value_or(kernel::MemoryUse{}).used > kLargestSandbox) groups.push_back(dir);
  }
  if (groups.empty()) groups.push_back(whole);
  return groups;
}

}  // namespace

void Evictor::terminate(const Workload& victim, const std::string& reason) {
  const kernel::CgroupDir& group = *victim.cgroup_ref()->cgroup.membership();
  note("evict", victim, reason, kernel::terminate_members(group, group.processes()));
}

std::string Evictor::kill(const Workload& victim, const std::string& reason) {
  return note("kill", victim, reason, kill_processes(victim));
}

Result<> Evictor::kill_processes(const Workload& victim) {
  Result<> outcome;
  for (const auto& group : groups_to_kill(victim)) {
    auto killed = kernel::kill_members(*group, group->processes());
    if (!killed) {
      outcome = std::unexpected(killed.error());
      continue;
    }
    reaper_.post([processes = std::make_shared<std::vector<Fd>>(std::move(*killed))] {
      for (const Fd& process : *processes) kernel::release_memory(process);
    });
  }
  return outcome;
}

std::string Evictor::note(const char* action, const Workload& victim, const std::string& reason,
                          const Result<>& outcome) {
  std::string whole = outcome ? reason : fmt::format("{}; failed {}", reason, outcome.error().message);
  state_worker_.note({.action = action, .target = to_string(Target::of(victim.pod())), .reason = whole});
  return whole;
}

}  // namespace sublet::agent
