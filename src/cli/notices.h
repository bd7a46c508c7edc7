#pragma once

#include <string>

#include "base/error.h"

namespace sublet::cli {

// Starts a detached process that prints the agent's notices about one workload to our stderr, through any number of
// agent restarts, until this process ends. It holds no other descriptor, and is no child of ours.
Result<> relay_notices(const std::string& state_dir, const std::string& uid);

}  // namespace sublet::cli
