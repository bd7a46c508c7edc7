#pragma once

#include <vector>

#include "model/pod.h"

namespace sublet::reclaim {

// Chooses pods whose memory covers `gap`, in the order in which they should go. Pods that are already terminating
// come first, then those that the API server may have evicted without answering, and last those that it has refused.
// Otherwise the lowest priority goes first. Among equals it takes the fewest pods, the last being the smallest that is
// enough. It stops when all the remaining candidates together hold less than `negligible`.
// Every candidate's memory use must be known.
std::vector<const Pod*> choose_victims(std::vector<const Pod*> candidates, Bytes gap, Bytes negligible);

}  // namespace sublet::reclaim
