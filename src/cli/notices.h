#pragma once

#include "agent/queries/control_socket.h"

namespace sublet::cli {

// Prints the agent's notices about one workload to our stderr, through any number of agent restarts.
class NoticeListener {
 public:
  NoticeListener(std::string state_dir, const std::string& uid);

  [[nodiscard]] int descriptor() const { return client_ ? client_->descriptor() : -1; }
  // Prints what has come. Waits up to `patience` for a new connection's first word.
  void catch_up(Duration patience);
  // Has the agent look at the workload once more, since the kernel tells nobody why it killed.
  void ask_at_the_end();
  // With no agent, nobody else would remove the workload's cgroup.
  void clean_up_if_alone() const;

  [[nodiscard]] bool was_evicted() const { return was_evicted_; }
  // By the kernel, and not at its own limit.
  [[nodiscard]] bool was_killed_for_others() const { return was_killed_for_others_; }
  // Some process of it was in its grace period, when the agent was last asked.
  [[nodiscard]] bool is_ending() const { return is_ending_; }

 private:
  std::string state_dir_;
  Tree request_;
  std::optional<agent::ControlClient> client_;
  bool greeted_ = false;
  bool was_evicted_ = false;
  bool was_killed_for_others_ = false;
  bool is_ending_ = false;
  std::string last_notice_;
};

// Starts a detached process that listens so until this process ends. It holds no other descriptor, and is no child of
// ours.
Result<> relay_notices(const std::string& state_dir, const std::string& uid);

}  // namespace sublet::cli
