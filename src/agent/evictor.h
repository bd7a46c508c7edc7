#pragma once

#include "agent/killer.h"
#include "agent/workload.h"

namespace sublet::agent {

// Ends standalone workloads: SIGTERM, the grace period, then SIGKILL.
class Evictor {
 public:
  // Called before each signal, so that the workload's owner can be told why.
  using Notify = std::function<void(const Pod& pod, const std::string& notice)>;

  Evictor(EventLoop& loop, Clerk& clerk, Notify notify);

  // Also kills those whose grace period has run out. True if it signalled anybody.
  bool apply(const Plan& plan, Workloads& workloads, Instant now);

 private:
  void terminate(Workload& workload, const Eviction& eviction, Instant now);
  void kill(Workload& workload, const std::string& reason, Instant now);
  void report(const char* action, const Workload& workload, const std::string& reason, const Result<>& outcome);

  Clerk& clerk_;
  Notify notify_;
  Killer killer_;
};

}  // namespace sublet::agent
