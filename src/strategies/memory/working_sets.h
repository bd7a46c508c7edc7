#pragma once

#include "model/settings/policy.h"
#include "model/snapshot.h"

namespace sublet::strategies {

// Sets the working cache of a fresh snapshot's services and bounds. It comes before all the strategies, which count
// that cache as use.
void count_working_sets(Snapshot& snapshot, const Policy& policy, WorkingSetState& state);

}  // namespace sublet::strategies
