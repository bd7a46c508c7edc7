#pragma once

#include "model/settings/suppression.h"
#include "model/snapshot.h"

// How much CPU suppression leaves to batch.
namespace sublet::strategies {

inline constexpr Millicores kOneCpu = 1000_mcpu;

// Moves `state` on, once for each sample of CPU use. Unknown use changes nothing.
void follow_load(SuppressionState& state, const Snapshot& snapshot, const SuppressionPolicy& policy);

// When a new sample of every pod is worth its cost.
Needs needs_of(const SuppressionState& state, Millicores capacity);

}  // namespace sublet::strategies
