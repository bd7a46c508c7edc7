#pragma once

#include "base/error.h"
#include "descheduler/plan/settings.h"

namespace sublet::descheduler {

// A DeschedulerPolicy, or Koordinator's DeschedulerConfiguration. An error lists all that is wrong with it.
Result<Policy> read_descheduler_policy(std::string_view text, std::string_view file);

}  // namespace sublet::descheduler
