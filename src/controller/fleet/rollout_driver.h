#pragma once

#include "controller/fleet/policies.h"
#include "controller/fleet/reports.h"
#include "kube/events.h"

namespace sublet::controller {

// Keeps each policy's status. Every write names the version that it was worked out from, so whoever else writes, and
// whenever a leader dies, no step is taken twice.
class RolloutDriver {
 public:
  RolloutDriver(kube::Client& client, kube::Events& events, const Policies& policies, const Reports& reports);

  // Only while leading.
  void tend();
  [[nodiscard]] std::vector<std::string> problems() const;

 private:
  struct Progress {
    std::string written_over;  // The version that a write is replacing, or has replaced.
    Instant look_at;
    Instant retry_at;
    std::optional<std::string> problem;
  };

  void tend(const Policies::Entry& entry, Progress& progress, bool has_cluster_policy);
  [[nodiscard]] rollout::FleetEvidence gather(const rollout::Trial& trial) const;
  void announce(const std::string& name, const std::string& uid, const rollout::State& before,
                const rollout::State& after);

  kube::Client& client_;
  kube::Events& events_;
  const Policies& policies_;
  const Reports& reports_;
  std::map<std::string, Progress> progress_;  // By name.
  kube::CallbackGuard guard_;
};

}  // namespace sublet::controller
