#pragma once

#include "agent/loop.h"

namespace sublet::agent {

// Says why a pod, and the groups above it, have their values. The answer waits for the audit trail.
// `name` is "NAMESPACE/NAME", or a name that only one pod has.
void explain(Loop& loop, std::string_view name, const Respond& respond);

}  // namespace sublet::agent
