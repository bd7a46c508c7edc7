#pragma once

#include "cli/commands.h"
#include "descheduler/descheduler.h"

namespace sublet::cli {

// The policy file, with the flags laid over it.
Result<descheduler::Policy> policy_of(const DescheduleArguments& arguments);

// All but `report`.
Result<descheduler::DeschedulerOptions> options_of(const DescheduleArguments& arguments,
                                                   const descheduler::Policy& policy);

}  // namespace sublet::cli
