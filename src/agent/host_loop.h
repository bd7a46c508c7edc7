#pragma once

#include "agent/lifetime.h"
#include "agent/policy_file.h"
#include "agent/pool.h"

namespace sublet::agent {

struct HostSetup : Footing {
  std::optional<PolicyFile> policy_file;
  std::optional<Policy> policy;
  PoolLayout layout;
};

// Measures, decides and acts until the loop is stopped. When it returns, no work is in flight.
Result<> run_host_loop(HostSetup setup);

}  // namespace sublet::agent
