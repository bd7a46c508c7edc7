#include "kube/pacing.h"

#include <algorithm>
#include <cstdlib>

#include "base/units.h"

namespace sublet::kube {

Duration jittered(Duration least, Duration most) {
  constexpr std::uint32_t kSteps = 1'000'000;
  return least + Duration(scale((most - least).count(), ::arc4random_uniform(kSteps), kSteps));
}

Duration Backoff::next() {
  const Duration pause = std::min(next_, longest_);
  next_ = pause * 2;
  return jittered(pause / 2, pause);
}

bool TokenBucket::take(Instant now) {
  if (now < next_token()) return false;
  full_at_ = std::max(full_at_, now) + interval_;
  return true;
}

}  // namespace sublet::kube
