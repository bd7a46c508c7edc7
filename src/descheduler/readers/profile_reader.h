#pragma once

#include "descheduler/readers/arguments.h"

namespace sublet::descheduler {

// An entry of `profiles` in a DeschedulerPolicy.
Profile read_kubernetes_profile(const Field& field, Remarks remarks);

// The same in a DeschedulerConfiguration, where a profile also sets the rate of evictions.
Profile read_koordinator_profile(const Field& field, Running& running, Remarks remarks);

}  // namespace sublet::descheduler
