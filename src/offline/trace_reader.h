#pragma once

#include <span>

#include "model/trace.h"
#include "offline/snapshot_reader.h"

namespace sublet::offline {

inline constexpr Bytes kLargestTraceFile = 256_MiB;
inline constexpr std::int64_t kMostTraceLines = 5'000'000;  // In all files together.

// One node's use, in CSV files that each hold any of the figures. It has no capacity.
// What is left out is added to `notes`.
Result<Trace> read_trace(std::span<const Input> inputs, std::vector<std::string>& notes);

}  // namespace sublet::offline
