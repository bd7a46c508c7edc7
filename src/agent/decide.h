#pragma once

#include <functional>
#include <optional>

#include "model/carryover.h"
#include "model/plan.h"
#include "model/policy.h"
#include "model/snapshot.h"

namespace sublet::agent {

// Lending and eviction are one step, and cgroup values the other. A round goes to and fro between them.
enum class Step { reclaim, values };

struct Decision {
  Plan plan;
  Carryover carryover;
};

// Batch that started under a policy still runs, and is held to `carryover.guard` should that policy have gone.
bool has_batch_to_guard(const Snapshot& snapshot, const Carryover& carryover);

// Runs every strategy and merges what they propose. Pure: `plan`, a dry run and the live agent all come through here.
// `finished` hears when each step ends, so that the caller can time it.
Decision decide(
    const Snapshot& snapshot, const std::optional<Policy>& policy, Carryover carryover,
    const std::function<void(Step)>& finished = [](Step) {});

}  // namespace sublet::agent
