#pragma once

#include "strategies/strategy.h"
#include "strategies/tuning/tuning.h"

namespace sublet::strategies {

// One container's raised quota.
struct ScalingState {
  Millicores base;
  Millicores quota;
  double credit = 0;  // The budget that is left, in seconds of one limit's worth of CPU.
  Instant sampled_at;
  Instant needed_at;
};

SUBLET_RECORD(ScalingState, base, quota, credit, sampledAt, neededAt)

using ScalingStates = std::map<std::pair<std::string, std::string>, ScalingState>;  // By pod uid and container.

// One round of raising the quotas of throttled containers, and of lowering them again.
// What it remembers of a container that it is not shown is forgotten.
class QuotaScaler {
 public:
  QuotaScaler(const Snapshot& snapshot, const BurstPolicy& policy, ScalingStates& states);

  void scale(Plan& plan, const Pod& pod, const Tuned<BurstSettings>& tuned);

 private:
  enum class Room { plenty, little, none };

  // True if the next step should come soon.
  bool step(ScalingState& state, const Usage& usage, bool throttled, const BurstSettings& settings) const;

  const Snapshot& snapshot_;
  const BurstPolicy& policy_;
  ScalingStates& states_;
  ScalingStates earlier_;
  Room room_ = Room::little;
};

}  // namespace sublet::strategies
