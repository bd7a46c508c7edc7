#pragma once

#include "model/settings/lending.h"

namespace sublet::strategies {

// Takes `use` to have lasted for `lasted` up to `now`.
void learn(UseHistory& history, double use, Instant now, Duration lasted);
void learn(UseBaseline& baseline, double use, Duration lasted);

// The peak to expect in the next hour. It is never less than the use last learnt.
double expected_peak(const UseHistory& history);

// Rewrites the past as if `use` more had been used all along.
void shift(UseHistory& history, double use);

// Rewrites the past as if no more than `use` had ever been used, nor use had moved by more than `swing`.
void limit(UseHistory& history, double use, double swing);

}  // namespace sublet::strategies
