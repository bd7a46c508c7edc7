#pragma once

#include "model/snapshot.h"
#include "strategies/state.h"
#include "strategies/tuning/tuning.h"

namespace sublet::strategies {

// One round of raising the quotas of throttled containers, and of lowering them again.
// What it remembers of a container that it is not shown is forgotten.
class QuotaScaler {
 public:
  QuotaScaler(const Snapshot& snapshot, const BurstPolicy& policy, StrategyState& strategy_state);

  void scale(Plan& plan, const Pod& pod, const Tuned<BurstSettings>& tuned);

 private:
  enum class Room { plenty, little, none };

  // True if the next step should come soon.
  bool step(ScalingState& state, const Usage& usage, bool throttled, const BurstSettings& settings) const;

  const Snapshot& snapshot_;
  const BurstPolicy& policy_;
  decltype(StrategyState::scaling)& states_;
  decltype(StrategyState::scaling) earlier_;
  Room room_ = Room::little;
};

}  // namespace sublet::strategies
