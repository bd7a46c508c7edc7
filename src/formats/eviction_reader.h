#pragma once

#include "formats/field.h"
#include "model/eviction.h"

namespace sublet::formats {

inline constexpr BasisPoints kLargestRatio = 100'000_pct;

// Puts what `spec.eviction` gives in place of the policy's settings.
void read_eviction(const Field& field, EvictionPolicy& eviction);

}  // namespace sublet::formats
