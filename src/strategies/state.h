#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "model/harm.h"
#include "model/plan.h"
#include "model/settings/policy.h"
#include "model/target.h"

namespace sublet {

struct CpuCapState {
  Instant sampled_at;
  std::optional<Millicores> budget;  // For all batch together.
  int harmed_samples = 0;
  std::map<std::string, BasisPoints> own_wait;  // By uid: how long each service waits even without batch.
  std::string reason;
  Instant since;
};

// The cap for harm that a wait for a CPU does not show.
struct CpuLimiterState {
  Instant sampled_at;
  Baselines baselines;
  LimiterState limiter;
};

struct CacheReclaimState {
  Bytes others_low_mark;  // The least that all but batch have used since the last reclaim.
  Instant reclaimed_at;
};

struct HeldPod {
  Bytes ceiling;
  bool is_stalled = false;
  bool is_victim = false;
};

struct MemoryHoldState {
  std::optional<Instant> since;                 // Empty during a dip.
  Instant full_at;                              // The last round that was over the threshold.
  std::map<std::string, HeldPod> pods;          // By uid.
  std::map<std::string, Duration> stalled_for;  // By uid. A dip does not make us forget this.
};

// A container's memory.high that it would stall at.
struct LiftedHigh {
  Bytes high;
  Instant until;
};

template <class Quantity>
struct OfferState {
  std::optional<Quantity> offer;
  std::optional<LendingPolicy> basis;  // The margins that it was worked out under.
  std::optional<Instant> off_since;    // The right offer has been to one side of it all this time,
  Quantity nearest;                    // and this is the nearest that it came.
};

// What strategies remember from one round to the next.
struct StrategyState {
  CpuCapState cpu_cap;
  CpuLimiterState cpu_limiter;
  DiskCapState disk_cap;
  WorkingSetState working_sets;
  std::map<Target, Bytes> protections;
  std::optional<Instant> batch_seen_at;
  std::map<MemoryScope, CacheReclaimState> cache_reclaim;
  std::map<MemoryScope, MemoryHoldState> memory_hold;
  std::map<KnobOf, Bytes> memory_bounds;  // Under memory_high, the tighter bound that leaves room for page cache.
  std::optional<std::set<std::string>> last_borrowers;  // By uid: those that were there when the policy went.
  Policy guard = guard_from({});                        // In force in place of one that has gone.
  bool had_policy = false;                              // At the last round.
  bool had_foreign_agent = false;                       // Likewise.
  std::set<std::string> guarded;                        // By uid: the batch that ran under it.
  OfferState<Millicores> cpu_offer;
  OfferState<Bytes> memory_offer;
  LendingState lending;
  SuppressionState suppression;
  EvictionState eviction;
  std::map<std::pair<std::string, std::string>, ScalingState> scaling;  // By pod uid and container.
  std::map<Target, LiftedHigh> lifted_highs;
  Instant reclaimed_in_background_at;
  numa::State numa;
};

}  // namespace sublet
