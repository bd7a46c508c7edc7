#pragma once

#include "agent/workload.h"
#include "state/state_worker.h"

namespace sublet::agent {

// Signals a workload's processes, and frees the memory of killed ones on a thread of its own.
class Evictor {
 public:
  Evictor(EventLoop& loop, StateWorker& state_worker) : state_worker_(state_worker), reaper_(loop) {}

  // These two go into the audit trail. The second gives the reason as it stands there, with whatever failed.
  void terminate(const Workload& victim, const std::string& reason);
  std::string kill(const Workload& victim, const std::string& reason);
  // Also for processes that slipped through.
  Result<> kill_processes(const Workload& victim);

 private:
  std::string note(const char* action, const Workload& victim, const std::string& reason, const Result<>& outcome);

  StateWorker& state_worker_;
  Worker reaper_;
};

}  // namespace sublet::agent
