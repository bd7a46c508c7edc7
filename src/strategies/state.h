#pragma once

#include <optional>
#include <set>
#include <string>

#include "model/harm.h"
#include "model/plan.h"
#include "model/settings/policy.h"
#include "model/target.h"

namespace sublet {

// What strategies remember from one round to the next.
struct StrategyState {
  Policy guard = guard_from({});  // In force in place of one that has gone.
  LendingState lending;           // The agent stores this, and the placements in `numa`.
  numa::State numa;
  WorkingSetState working_sets;
  Parts own;                                            // Each strategy's State.
  std::optional<std::set<std::string>> last_borrowers;  // By uid: those that were there when the policy went.
  std::set<std::string> guarded;                        // By uid: the batch that ran under it.
  bool had_policy = false;                              // At the last round.
  bool had_foreign_agent = false;                       // Likewise.
};

}  // namespace sublet
