#pragma once

#include <functional>
#include <optional>

#include "model/plan.h"
#include "model/settings/policy.h"
#include "model/snapshot.h"
#include "strategies/state.h"

namespace sublet::strategies {

struct Decision {
  Plan plan;
  StrategyState state;
};

// Hears the label of each piece of work as it ends, so that the caller can time it.
using StepObserver = std::function<void(std::string_view label)>;

// Runs every strategy and merges what they propose. Pure: `plan`, a dry run and the live agent all come through here,
// and nothing changes the plan afterwards.
Decision decide(
    const Snapshot& snapshot, const std::optional<Policy>& policy, StrategyState state,
    const StepObserver& finished = [](std::string_view) {});

}  // namespace sublet::strategies
