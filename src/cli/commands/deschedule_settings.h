#pragma once

#include "cli/commands.h"
#include "descheduler/descheduler.h"

namespace sublet::cli {

// The policy file, with the flags laid over it.
Result<deschedule::Policy> policy_of(const DescheduleArguments& arguments);

// All but `report`.
Result<controller::DeschedulerOptions> options_of(const DescheduleArguments& arguments,
                                                  const deschedule::Policy& policy);

}  // namespace sublet::cli
