#pragma once

#include "kube/auth/credentials.h"

namespace sublet::kube {

// Blocks until the plugin ends, a minute passes, or the descriptor `stopping` can be read.
Result<Lease> run_exec_plugin(const Config& config, const std::string& authority, int stopping);

}  // namespace sublet::kube
