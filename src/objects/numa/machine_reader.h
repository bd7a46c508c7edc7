#pragma once

#include "base/error.h"
#include "model/numa.h"

namespace sublet {

// cAdvisor's machine info in JSON or YAML, or hwloc's XML.
Result<numa::Machine> read_machine_info(std::string_view text, std::string_view file);

}  // namespace sublet
