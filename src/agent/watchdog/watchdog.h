#pragma once

#include <sys/types.h>

#include "state/state_dir.h"

namespace sublet::agent {

// A second process that does nothing until the agent dies without notice, and then lifts its caps and holds. It kills
// one that hangs, so that whatever supervises it starts another.
class Watchdog {
 public:
  Watchdog(std::string state_dir, bool wanted) : state_dir_(std::move(state_dir)), wanted_(wanted) {}
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  // Dismisses it. An agent that crashes or is killed never gets here.
  ~Watchdog();

  // Starts it, unless it is running. If it is, this is a heartbeat, and the next is due within seconds.
  Result<> ensure_running();
  // The loop has ended.
  void expect_no_beats();

 private:
  std::string state_dir_;
  bool wanted_;
  pid_t pid_ = 0;
  Fd lifeline_;
};

// The watchdog's own main function. Its standard input is the lifeline.
Result<> keep_watch(const std::string& state_dir);

// The same for a container beside the agent's, since a child would die with it. It runs until SIGTERM.
Result<> keep_resident_watch(const std::string& state_dir);

// Lifts caps and holds and removes our empty cgroups, unless an agent is there to do so.
Result<> release_if_abandoned(const std::string& state_dir, Duration patience, std::string_view why);

}  // namespace sublet::agent
