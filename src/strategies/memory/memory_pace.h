// When memory is worth a look between rounds, and when what a look finds calls for a round.
#pragma once

#include "model/settings/policy.h"
#include "model/snapshot.h"

namespace sublet::strategies {

constexpr Duration kShortestGapBetweenLooks = 5ms;

bool calls_for_a_round(const MemoryPolicy& policy, const MemoryBound& at_last_round, const MemoryBound& now);

// At its present growth, it will reach `evictAt` within a second or two.
bool is_about_to_evict(const MemoryPolicy& policy, const MemoryBound& bound);

// Nothing if the look that comes each second will do.
std::optional<Duration> time_to_next_look(const MemoryPolicy& policy, const MemoryBound& bound, Millicores cpus);

}  // namespace sublet::strategies
