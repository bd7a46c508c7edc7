#pragma once

#include "strategies/strategy.h"

namespace sublet::strategies {

inline constexpr Millicores kOneCpu = 1000_mcpu;

// Holds the BestEffort group to the CPU that all else leaves below a threshold, by a quota or a cpuset.
// Idle priority alone lets batch fill every idle cycle, which still slows services through shared cores and caches.
struct Suppression {
  enum class Means { none, quota, cpuset };

  static constexpr bool kOutlivesPolicy = true;

  Means means = Means::none;
  BasisPoints threshold = 65_pct;  // Of capacity, as is the minimum.
  BasisPoints minimum;

  struct State {
    Means means = Means::none;
    Instant sampled_at;
    std::optional<Millicores> allowed;  // Under a cpuset, 1000 for each CPU.
    Millicores budget;                  // What the formula gave at that sample,
    Millicores outside_use;             // and what the pods outside the group used then.
    bool rising = false;                // The budget would allow more than one step has.
  };

  static void describe(const Schema<Suppression>& spec);
  Plan propose(const Round& round, State& state) const;
  bool operator==(const Suppression&) const = default;
};

SUBLET_RECORD(Suppression::State, means, sampledAt, allowed, budget, outsideUse, rising)

// Moves `state` on, once for each sample of CPU use. Unknown use changes nothing.
void follow_load(Suppression::State& state, const Snapshot& snapshot, const Suppression& policy);

// When a new sample of every pod is worth its cost.
Needs needs_of(const Suppression::State& state, Millicores capacity);

}  // namespace sublet::strategies
