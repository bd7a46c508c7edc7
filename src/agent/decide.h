#pragma once

#include <optional>

#include "model/carryover.h"
#include "model/plan.h"
#include "model/policy.h"
#include "model/snapshot.h"

namespace sublet::agent {

struct Decision {
  Plan plan;
  Carryover carryover;
};

// Runs every strategy and merges what they propose. Pure: `plan`, a dry run and the live agent all come through here.
Decision decide(const Snapshot& snapshot, const std::optional<Policy>& policy, Carryover carryover);

}  // namespace sublet::agent
