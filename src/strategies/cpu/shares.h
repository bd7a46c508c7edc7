#pragma once

#include <algorithm>

#include "model/plan.h"

namespace sublet::strategies {

inline constexpr Shares kFewestShares{2};
inline constexpr Shares kMostShares{262144};

// The kubelet's conversion.
constexpr Shares shares_for(Millicores request) {
  return std::clamp(Shares{scale(request.count, 1024, 1000)}, kFewestShares, kMostShares);
}

}  // namespace sublet::strategies
