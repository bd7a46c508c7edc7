#pragma once

#include "cli/output/replay_plot.h"
#include "syntax/tree.h"

namespace sublet::cli {

Tree replay_document(const Trace& trace, const offline::Timelines& timelines, std::span<const ReplayRun> runs,
                     Duration job_length, bool with_series);

// That document as text for people.
std::string replay_tables(const Tree& document);

}  // namespace sublet::cli
