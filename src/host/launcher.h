#pragma once

#include <deque>

#include "agent/queries/control_server.h"
#include "host/standalone_workload.h"
#include "state/pool.h"

namespace sublet::agent {

Result<Launch> read_launch(const Tree& request);

// The agent's side of `sublet run`: places a process, says when it may start, tells its owner why it is being
// ended, and removes its group afterwards.
class Launcher {
 public:
  static constexpr std::size_t kMostLaunches = 1000;

  // `placed` is called when a workload has been added.
  Launcher(StateWorker& state_worker, PoolLayout layout, Workloads& workloads, Callback placed);

  // Takes on what an earlier agent started.
  void inherit(const std::vector<Launch>& launches);

  [[nodiscard]] std::vector<Launch> launches() const;

  // Fails if its name is taken, or there are too many.
  Result<> make_room_for(const Launch& launch);
  void launch(Caller caller, Launch launch, const Respond& respond);
  // An agent that died before it could answer has.
  [[nodiscard]] bool has_placed(const Launch& launch) const;
  // The batch memory of each that is on its way into its cgroup, by name.
  [[nodiscard]] const std::map<std::string, Bytes>& placing() const { return placing_; }
  [[nodiscard]] bool has_waiting() const { return !waiting_.empty(); }
  // Lets each waiting process start once its values are written, and passes on what could not be.
  // With `evicting`, batch is told to offer itself to the kernel's OOM killer too.
  void release_waiting(const Executor& executor, bool evicting);

  void watch(Caller caller, const Tree& request, const Respond& respond);
  // `kind` is a key that is true in the message.
  void notify(const Pod& pod, const std::string& text, std::string_view kind);
  // True if the caller was watching a workload, which has then most likely ended.
  bool forget(Caller caller);

  void retire_finished();
  // Tries again to remove the groups that would not go.
  void sweep();

 private:
  [[nodiscard]] StandaloneWorkload* workload_of(const std::string& name) const;
  Result<> add(const Launch& launch);
  void retire(const std::string& name);

  StateWorker& state_worker_;
  PoolLayout layout_;
  Workloads& workloads_;
  Callback placed_;
  std::map<std::string, Launch> running_;  // By name.
  std::map<std::string, Bytes> placing_;
  std::vector<std::pair<Respond, Target>> waiting_;
  std::vector<Launch> retired_;
  std::map<std::uint64_t, std::pair<std::string, Respond>> watchers_;  // By connection, with the uid watched.
  std::deque<std::pair<std::string, Tree>> notices_;  // The latest, with their uids, for late watchers.
};

}  // namespace sublet::agent
