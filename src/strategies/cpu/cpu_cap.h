#pragma once

#include "strategies/strategy.h"

namespace sublet::strategies {

// Caps batch while services wait for a CPU or miss their latency objectives because of it, or while it forks wildly.
struct CpuCap {
  static constexpr bool kOutlivesPolicy = true;

  bool enabled = true;
  BasisPoints service_wait = 5_pct;
  Millicores minimum = 100_mcpu;

  // The cap for harm that a wait for a CPU shows.
  struct ForWaits {
    Instant sampled_at;
    std::optional<Millicores> budget;  // For all batch together.
    int harmed_samples = 0;
    std::map<std::string, BasisPoints> own_wait;  // By uid: how long each service waits even without batch.
    std::string reason;
    Instant since;
  };

  // The cap for other harm.
  struct ForOtherHarm {
    Instant sampled_at;
    Baselines baselines;
    LimiterState limiter;
  };

  struct State {
    ForWaits waits;
    ForOtherHarm other;
  };

  static void describe(const Schema<CpuCap>& spec);
  Plan propose(const Round& round, State& state) const;
  bool operator==(const CpuCap&) const = default;
};

SUBLET_RECORD(CpuCap::ForWaits, sampledAt, budget, harmedSamples, ownWait, reason, since)
SUBLET_RECORD(CpuCap::ForOtherHarm, sampledAt, baselines, limiter)
SUBLET_RECORD(CpuCap::State, waits, other)

}  // namespace sublet::strategies
