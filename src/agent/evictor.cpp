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
    } else if (workload.has_survived_its_kill(now)) {
      const kernel::CgroupDir& group = *workload.site().cgroup.membership();
      std::ignore = killer_.kill(group, group.processes());
    }
  }
  return signalled;
}

void Evictor::terminate(Workload& workload, const Eviction& eviction, Instant now) {
  notify_(workload.pod(), fmt::format("ending {}: {} (SIGTERM now, SIGKILL in {})", to_string(workload.pod().name),
                                      eviction.reason, to_string(eviction.grace_period)));
  const kernel::CgroupDir& group = *workload.site().cgroup.membership();
  const Result<> signalled = kernel::terminate_members(group, group.processes());
  workload.begin_departure({eviction.reason, now + eviction.grace_period}, now);
  report("evict", workload, eviction.reason, signalled);
}

void Evictor::kill(Workload& workload, const std::string& reason, Instant now) {
  notify_(workload.pod(), fmt::format("ending {}: {} (SIGKILL)", to_string(workload.pod().name), reason));
  const kernel::CgroupDir& group = *workload.site().cgroup.membership();
  const Result<> killed = killer_.kill(group, group.processes());
  workload.begin_departure({reason, now, true}, now);
  report("kill", workload, reason, killed);
}

void Evictor::report(const char* action, const Workload& workload, const std::string& reason, const Result<>& outcome) {
  clerk_.note({.action = action,
               .target = to_string(Target::of(workload.pod())),
               .reason = outcome ? reason : fmt::format("{}; failed {}", reason, outcome.error().message)});
}

}  // namespace sublet::agent
