#pragma once

#include "descheduler/readers/arguments.h"

namespace sublet::formats {

// An entry of `profiles` in a DeschedulerPolicy.
deschedule::Profile read_kubernetes_profile(const Field& field, Remarks remarks);

// The same in a DeschedulerConfiguration, where a profile also sets the rate of evictions.
deschedule::Profile read_koordinator_profile(const Field& field, deschedule::Running& running, Remarks remarks);

}  // namespace sublet::formats
