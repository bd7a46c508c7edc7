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

// Takes the state folder and calls `serve`, which runs the loop and returns with no work in flight. Caps and holds are
// lifted before and after.
Result<> live(const AgentOptions& options, const std::function<Result<>(const Footing&)>& serve);

}  // namespace sublet::agent
