#pragma once

#include "strategies/eviction/plugins.h"

namespace sublet::strategies {

// Chooses candidates that cover `gap`, in the order in which they should go. In any order, pods that are already
// terminating come first, then those that the API server may have evicted without answering, and last those that it
// has refused. It stops when all the remaining candidates together are negligible.
std::vector<Holder> choose_victims(std::vector<Holder> candidates, std::int64_t gap, VictimOrder order,
                                   const Finding& finding);

// A pod without a priority has the middle one of its band.
std::int32_t assumed_priority(const Pod& pod);

}  // namespace sublet::strategies
