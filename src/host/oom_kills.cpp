#include "host/oom_kills.h"

#include <utility>

#include "base/file.h"

namespace sublet::agent {
namespace {

using kernel::Hierarchy;

const kernel::CgroupDir* memory_of(const CgroupRef* cgroup_ref) {
  return cgroup_ref != nullptr ? cgroup_ref->cgroup.in(Hierarchy::memory).get() : nullptr;
}

std::string describe(const Pod& pod, std::int64_t processes, bool has_hit_own_limit) {
  const auto limit = has_hit_own_limit ? pod.lent.limits.memory : std::nullopt;
  return fmt::format("the kernel killed {} of its processes for lack of memory{}", processes,
                     limit               ? fmt::format(", at its own limit of {}", *limit)
                     : has_hit_own_limit ? ", at its own limit"
                                         : "");
}

}  // namespace

std::vector<OomKills::Report> OomKills::find_new(Workloads& workloads, std::span<const CgroupRef* const> parents) {
  const auto on_machine = kernel::Machine::oom_kills();
  if (std::exchange(on_machine_, on_machine) == on_machine) return {};
  std::vector<Report> reports;
  std::map<const Workload*, std::int64_t> explained;
  for (StandaloneWorkload& workload : workloads.all<StandaloneWorkload>()) {
    const kernel::CgroupDir* dir = memory_of(workload.cgroup_ref());
    const auto kills = dir != nullptr ? kernel::read_oom_kills(*dir) : std::nullopt;
    if (!kills || kills->processes <= workload.oom_kills()) continue;
    explained[&workload] = kills->processes - workload.oom_kills();
    workload.add_oom_kills(explained[&workload]);
    reports.push_back({&workload.pod(), describe(workload.pod(), explained[&workload], kills->has_hit_own_limit),
                       !kills->has_hit_own_limit});
  }

  // Systemd removes an empty scope at once, with its counts. On v2 they live on in the parent's.
  for (const CgroupRef* cgroup_ref : parents) {
    const kernel::CgroupDir* parent = memory_of(cgroup_ref);
    const auto kills = parent != nullptr ? kernel::read_oom_kills(*parent) : std::nullopt;
    if (!kills) continue;
    const InParent counts{kills->processes, kernel::read_ooms_beneath(*parent)};
    const InParent before = std::exchange(in_parents_[parent->inode()], counts);
    std::int64_t unexplained = counts.kills - before.kills;
    std::vector<StandaloneWorkload*> gone;
    for (StandaloneWorkload& workload : workloads.all<StandaloneWorkload>()) {
      const kernel::CgroupDir* dir = memory_of(workload.cgroup_ref());
      if (dir == nullptr || !is_within(dir->path(), parent->path())) continue;
      unexplained -= explained[&workload];
      if (dir->is_gone() && !workload.departure()) gone.push_back(&workload);
    }
    if (unexplained <= 0 || gone.size() != 1) continue;
    gone.front()->add_oom_kills(unexplained);
    const Pod& pod = gone.front()->pod();
    const bool none_hit_its_limit = counts.ooms_beneath && counts.ooms_beneath == before.ooms_beneath;
    reports.push_back({&pod, describe(pod, unexplained, false), none_hit_its_limit || !pod.lent.limits.memory});
  }
  return reports;
}

}  // namespace sublet::agent
