#pragma once

#include <optional>

#include "base/time.h"
#include "base/units.h"

namespace sublet {

// Holds the BestEffort group to the CPU that all else leaves below a threshold.
struct SuppressionPolicy {
  enum class Means { none, quota, cpuset };

  Means means = Means::none;
  BasisPoints threshold = 65_pct;  // Of capacity, as is the minimum.
  BasisPoints minimum;

  friend bool operator==(const SuppressionPolicy&, const SuppressionPolicy&) = default;
};

struct SuppressionState {
  SuppressionPolicy::Means means = SuppressionPolicy::Means::none;
  Instant sampled_at;
  std::optional<Millicores> allowed;  // Under a cpuset, 1000 for each CPU.
  Millicores budget;                  // What the formula gave at that sample,
  Millicores outside_use;             // and what the pods outside the group used then.
  bool rising = false;                // The budget would allow more than one step has.
};

}  // namespace sublet
