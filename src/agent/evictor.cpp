#include "agent/evictor.h"

#include "kernel/processes.h"

namespace sublet::agent {

Evictor::Evictor(EventLoop& loop, Clerk& clerk, Notify notify)
    : clerk_(clerk), notify_(std::move(notify)), killer_(loop) {}

bool Evictor::apply(const Plan& plan, Workloads& workloads, Instant now) {
  bool signalled = !plan.evictions.empty();
  for (const Eviction& eviction : plan.evictions) {
    Workload& workload = workloads.at(eviction.pod);
    if (eviction.grace_period == 0s) {
      kill(workload, eviction.reason, now);
    } else {
      terminate(workload, eviction, now);
    }
  }
  for (auto& [name, workload] : workloads) {
    if (workload.pod().ending == Ending::terminating && now >= workload.departure()->kill_at) {
      kill(workload, "its grace period is over; " + workload.departure()->reason, now);
      signalled = true;
    }
  }
  return signalled;
}

void Evictor::terminate(Workload& workload, const Eviction& eviction, Instant now) {
  notify_(workload.pod(),
          fmt::format("{} (SIGTERM now, SIGKILL in {})", eviction.reason, to_string(eviction.grace_period)));
  const kernel::CgroupDir& group = *workload.site().cgroup.membership();
  std::vector<pid_t> members = group.processes();
  const Result<> signalled = kernel::terminate_members(group, members);
  workload.begin_departure({eviction.reason, now + eviction.grace_period, false, std::move(members)}, now);
  report("evict", workload, eviction.reason, signalled);
}

void Evictor::kill(Workload& workload, const std::string& reason, Instant now) {
  notify_(workload.pod(), reason + " (SIGKILL)");
  const kernel::CgroupDir& group = *workload.site().cgroup.membership();
  std::vector<pid_t> members = group.processes();
  const Result<> killed = killer_.kill(group, members);
  workload.begin_departure({reason, now, true, std::move(members)}, now);
  report("kill", workload, reason, killed);
}

void Evictor::report(const char* action, const Workload& workload, const std::string& reason, const Result<>& outcome) {
  clerk_.note({.action = action,
               .target = to_string(Target::of(workload.pod())),
               .reason = outcome ? reason : fmt::format("{}; failed {}", reason, outcome.error().message)});
}

}  // namespace sublet::agent
