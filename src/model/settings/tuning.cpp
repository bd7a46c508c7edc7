#include "model/settings/tuning.h"

namespace sublet {
namespace {

template <class Settings, class... Member>
Settings with_given(Settings base, const Settings& over, Member... members) {
  ((base.*members = over.*members ? over.*members : base.*members), ...);
  return base;
}

}  // namespace

BurstSettings laid_over(BurstSettings base, const BurstSettings& over) {
  using S = BurstSettings;
  return with_given(base, over, &S::mode, &S::amount, &S::ceiling, &S::budget);
}

MemorySettings laid_over(MemorySettings base, const MemorySettings& over) {
  using S = MemorySettings;
  return with_given(base, over, &S::enabled, &S::min, &S::low, &S::high, &S::reclaim_at, &S::reclaim_step,
                    &S::oom_group);
}

}  // namespace sublet
