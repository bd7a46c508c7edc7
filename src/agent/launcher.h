#pragma once

#include <deque>
#include <set>

#include "agent/control_server.h"
#include "agent/pool.h"
#include "agent/workload.h"

namespace sublet::agent {

// The agent's side of `sublet run`: places a process, says when it may start, tells its owner why it is being
// ended, and removes its group afterwards.
class Launcher {
 public:
  static constexpr std::size_t kMostLaunches = 1000;

  // `placed` is called when a workload has been added.
  Launcher(Clerk& clerk, ControlServer& server, PoolLayout layout, Workloads& workloads, Callback placed);

  // Takes on what an earlier agent started.
  void inherit(const std::vector<Launch>& launches);

  [[nodiscard]] std::vector<Launch> launches() const;

  void launch(Caller caller, const formats::Tree& request);
  // Lets each waiting process start once its values are written, and passes on what could not be.
  // With `evicting`, batch is told to offer itself to the kernel's OOM killer too.
  void release_waiting(const Executor& executor, bool evicting);

  void watch(Caller caller, const formats::Tree& request);
  void notify(const Pod& pod, const std::string& notice);
  // True if the caller was watching a workload, which has then most likely ended.
  bool forget(Caller caller);

  void retire_finished();
  // Tries again to remove the groups that would not go.
  void sweep();

 private:
  Result<> add(const Launch& launch);
  Result<> make_room_for(const Launch& launch);
  void retire(const std::string& name);

  Clerk& clerk_;
  ControlServer& server_;
  PoolLayout layout_;
  Workloads& workloads_;
  Callback placed_;
  std::map<std::string, Launch> running_;  // By name.
  std::set<std::string> placing_;
  std::vector<std::pair<Caller, Target>> waiting_;
  std::vector<Launch> retired_;
  std::map<std::uint64_t, std::string> watched_uids_;        // By connection.
  std::deque<std::pair<std::string, std::string>> notices_;  // The latest, with their uids, for late watchers.
};

}  // namespace sublet::agent
