#pragma once

#include "model/settings/policy.h"

namespace sublet::strategies {

// From each of the policy's canaries that holds the pod. A pod's place in a canary depends on its namespace, its name
// and the canary's name alone, so a wider share keeps every pod of a narrower one.
std::vector<Advice> advice_of_canaries(const Pod& pod, const Policy& policy);

}  // namespace sublet::strategies
