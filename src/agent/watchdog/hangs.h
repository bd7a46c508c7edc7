#pragma once

#include <sys/types.h>

#include <optional>
#include <string_view>

#include "base/time.h"

// Telling an agent that has hung from one that is slow.
namespace sublet::agent {

// A stopped agent counts as hung, so give --no-watchdog to one that is to be held in a debugger.
inline constexpr Duration kHungAfter = 15s;
inline constexpr Duration kBetweenHangChecks = 1s;

// Of the thread that runs the loop.
struct ThreadState {
  char letter = 'R';  // As `ps` shows it.
  Duration cpu_time{};
  std::int64_t switches = 0;  // How often it has gone to sleep.
};

// From /proc/PID/task/PID/stat and status.
std::optional<ThreadState> parse_thread_state(std::string_view stat, std::string_view status);

// How much of the silence between two looks is the thread's own doing. Waiting for a CPU is not, nor is paging that
// gets on. No clock is read, so a machine that was suspended has lost one look at most.
Duration time_wasted(const ThreadState& before, const ThreadState& now);

// Waits until `descriptor` can be read or is closed. True if the agent, which should bring that about, hangs first.
bool hangs_before_it_speaks(pid_t agent, int descriptor);

}  // namespace sublet::agent
