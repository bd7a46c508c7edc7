#pragma once

#include "strategies/strategy.h"
#include "strategies/tuning/tuning.h"

namespace sublet::strategies {

struct MemoryAmounts {
  Bytes request;
  std::optional<Bytes> limit;
};

// For batch, the lent ones where it has any.
MemoryAmounts amounts_of(const Pod& pod);
MemoryAmounts amounts_of(const Pod& pod, const Container& container);

// A container's memory.high that it would stall at.
struct LiftedHigh {
  Bytes high;
  Instant until;
};

struct ThrottleState {
  std::map<Target, LiftedHigh> lifted;
  Instant sampled_at;
};

SUBLET_RECORD(LiftedHigh, high, until)
SUBLET_RECORD(ThrottleState, lifted, sampledAt)

// One round of memory.high and of background reclaim.
class MemoryThrottle {
 public:
  MemoryThrottle(const Snapshot& snapshot, ThrottleState& state);

  // Below this, no container of the pod has its memory.high lifted or its cache reclaimed.
  [[nodiscard]] std::optional<Bytes> lowest_mark(const Pod& pod, const MemorySettings& settings) const;
  void hold(Plan& plan, const Pod& pod, const Tuned<MemorySettings>& tuned);
  void hold_best_effort(Plan& plan, const Policy& policy);
  // Keeps room below each container's limit, as a vendor kernel's watermarks do.
  void reclaim(Plan& plan, const Pod& pod, const Tuned<MemorySettings>& tuned) const;

 private:
  [[nodiscard]] Bytes ceiling_of(const MemoryAmounts& amounts) const;
  [[nodiscard]] Bytes high_of(const MemoryAmounts& amounts, BasisPoints share) const;
  void hold_at(Plan& plan, const Target& target, Bytes high, const Usage& usage, bool stalls, std::string reason);

  const Snapshot& snapshot_;
  Bytes allocatable_;
  std::map<Target, LiftedHigh> lifted_before_;
  std::map<Target, LiftedHigh>& lifted_;
  bool is_new_sample_;
};

}  // namespace sublet::strategies
