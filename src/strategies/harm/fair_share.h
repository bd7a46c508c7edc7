#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace sublet {

// Max-min fairness: the most that any one gets of `total`, when those who want less than an equal share leave the rest
// to the others. Whoever wants most is taken to want all that is left.
inline std::int64_t fair_share(std::int64_t total, std::vector<std::int64_t> wants) {
  std::ranges::sort(wants);
  auto waiting = std::max<std::int64_t>(std::ssize(wants), 1);
  for (const std::int64_t want : wants) {
    if (waiting == 1 || want >= total / waiting) break;
    total -= want;
    --waiting;
  }
  return total / waiting;
}

}  // namespace sublet
