#pragma once

#include "agent/books.h"
#include "agent/options.h"
#include "agent/watchdog.h"
#include "base/event_loop.h"
#include "kernel/counters.h"

namespace sublet::agent {

// What every agent has for as long as it lives.
struct Footing {
  const AgentOptions& options;
  const StateDir& state;
  Books& books;
  EventLoop& loop;
  Watchdog& watchdog;
  kernel::CgroupMounts mounts;
};

}  // namespace sublet::agent
