#pragma once

#include "model/plan.h"
#include "model/snapshot.h"
#include "numa/manager.h"
#include "strategies/state.h"

namespace sublet::numa {

// Places Guaranteed pods, unless the kubelet does, and keeps batch out of what they are promised.
Plan plan_numa(const Snapshot& snapshot, const Policy& policy, State& state);

// The ledger of whoever pins on this node: the kubelet, or else we.
Manager ledger_in_force(const Snapshot& snapshot, const State& state);

// The parts of plan_numa. They need a layout.

void enforce(Plan& plan, const Snapshot& snapshot, const NumaLedger& ledger, Binding binding, Placements& placements);
void keep_batch_out(Plan& plan, const Snapshot& snapshot, const Manager& manager, State& state);

}  // namespace sublet::numa
