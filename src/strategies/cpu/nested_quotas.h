#pragma once

#include "model/snapshot.h"

namespace sublet::strategies {

// Carries what a proposal says of a pod's CPU quota down to its containers, where the kernel needs that.
void extend_to_containers(Plan& proposal, const Snapshot& snapshot);

// Lowers the caps within the BestEffort group to that group's own quota, where the kernel needs that.
void fit_caps_to_group(Plan& proposals, const Snapshot& snapshot);

}  // namespace sublet::strategies
