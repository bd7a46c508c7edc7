#pragma once

#include "strategies/numa/placing.h"
#include "syntax/tree.h"

namespace sublet::agent {

// What `numa plan` and `numa show` print of one pod. `manager` is as the pod found it, or is now.
Tree numa_pod_document(const numa::Placement& placement, const numa::Manager& manager);

// The same of the machine: "nodes" and "groups".
void add_numa_ledger(Tree& document, const numa::Machine& machine, const numa::Manager& manager);

// What `numa show` prints.
Result<Tree> numa_status(const Snapshot& snapshot, const numa::State& state, const Plan& plan,
                         const std::optional<std::string>& nri_problem);

}  // namespace sublet::agent
