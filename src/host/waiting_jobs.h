#pragma once

#include "agent/usage_meter.h"
#include "host/launcher.h"

namespace sublet::agent {

// The batch jobs that wait for memory. Each is a client's open connection, and the client says when it first asked, so
// the next agent finds them in the same order with nothing stored.
class WaitingJobs {
 public:
  static constexpr std::size_t kMost = 1000;

  WaitingJobs(Launcher& launcher, UsageMeter& usage) : launcher_(launcher), usage_(usage) {}

  // If jobs were running under the last agent, others may have been waiting.
  void start(bool has_inherited);
  // Starts what need not wait. True if it is queued.
  bool take(Caller caller, const Tree& request, const Respond& respond);
  bool forget(Caller caller);

  void describe(Snapshot& snapshot) const;
  // With `is_in_force` false, all start.
  void follow(const Plan& plan, bool is_in_force);

  // While the clients of the last agent are coming back, how much longer the queue is held.
  [[nodiscard]] Duration held_for() const { return std::max(held_until_ - Clock::now(), Duration{}); }
  [[nodiscard]] std::size_t size() const { return jobs_.size(); }
  [[nodiscard]] Tree status() const;

 private:
  struct Job {
    Caller caller;
    Launch launch;
    Respond respond;
    Instant arrived;  // Its place.
    Instant waiting_since;
    std::string reason;  // Empty until the client has been told to wait.
  };

  Launcher& launcher_;
  UsageMeter& usage_;
  std::vector<Job> jobs_;  // The first to arrive first.
  Instant started_at_;
  Instant held_until_;
};

}  // namespace sublet::agent
