#pragma once

#include "agent/options.h"
#include "agent/watchdog/watchdog.h"
#include "base/event_loop.h"
#include "kernel/counters.h"
#include "state/state_store.h"

namespace sublet::agent {

// What every agent has for as long as it lives.
struct AgentContext {
  const AgentOptions& options;
  const StateDir& state;
  StateStore& store;
  EventLoop& loop;
  Watchdog& watchdog;
  kernel::CgroupMounts mounts;
};

}  // namespace sublet::agent
