#pragma once

#include <span>
#include <string>

#include "offline/replay.h"

namespace sublet::cli {

struct ReplayRun {
  BasisPoints cpu_margin;
  BasisPoints memory_margin;
  offline::Replay replay;
};

// Each has a panel for each run and resource: use from below, and what is lendable on top of it.
std::string plot_for_terminal(const Trace& trace, const offline::Timelines& timelines, std::span<const ReplayRun> runs);
std::string plot_as_svg(const Trace& trace, const offline::Timelines& timelines, std::span<const ReplayRun> runs);

}  // namespace sublet::cli
