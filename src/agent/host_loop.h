#pragma once

#include "agent/policy_file.h"
#include "agent/pool.h"
#include "agent/standalone.h"
#include "agent/watchdog.h"
#include "base/event_loop.h"

namespace sublet::agent {

struct HostSetup {
  const StandaloneOptions& options;
  const StateDir& state;
  std::optional<PolicyFile> policy_file;
  std::optional<Policy> policy;
  kernel::CgroupMounts mounts;
  PoolLayout layout;
};

// Measures, decides and acts until the loop is stopped. When it returns, no work is in flight.
Result<> run_host_loop(HostSetup setup, Books& books, EventLoop& loop, Watchdog& watchdog);

}  // namespace sublet::agent
