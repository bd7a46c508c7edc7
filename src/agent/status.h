#pragma once

#include "agent/workload.h"
#include "formats/tree.h"

namespace sublet::agent {

// Adds to `status` what is reserved, used, lendable and lent, and each pod's share of that.
void add_accounts(formats::Tree& status, const Snapshot& snapshot, const Lendable& lendable,
                  const Workloads& workloads);

}  // namespace sublet::agent
