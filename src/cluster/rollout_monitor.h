#pragma once

#include "agent/store_writer.h"
#include "kube/events.h"
#include "model/plan.h"
#include "model/snapshot.h"
#include "objects/pod_reader.h"
#include "rollout/observer.h"
#include "state/state_dir.h"
#include "strategies/state.h"

namespace sublet::agent {

// This node's part in rollouts: it feeds the observer, and keeps a withdrawal across restarts.
class RolloutMonitor {
 public:
  RolloutMonitor(EventLoop& loop, StateWorker& state_worker, kube::Events& events, const std::string& node_name);

  void recall(const StateDir& state);
  void store() { store_.store(); }

  void follow(const std::vector<rollout::Assignment>& assignments);
  void note_change(const PodObject& before, const PodObject& after);
  void note_round(const NodeObject& node, const Snapshot& snapshot, const Plan& plan,
                  const StrategyState& strategy_state);

  // The ids of the trials that this node has left.
  [[nodiscard]] std::set<std::string> withdrawn() const;
  [[nodiscard]] std::vector<rollout::Evidence> evidence() const { return observer_.evidence(); }
  // How often the controller should hear. Nothing while there is no trial.
  [[nodiscard]] std::optional<Duration> report_period() const;

 private:
  kube::Events& events_;
  StoreWriter store_;
  rollout::Observer observer_;
  std::optional<std::vector<rollout::Assignment>> assignments_;
  std::map<std::string, rollout::Evidence> withdrawals_;  // By the trial's id.
  std::optional<Instant> sampled_at_;
};

}  // namespace sublet::agent
