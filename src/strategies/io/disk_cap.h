#pragma once

#include "strategies/strategy.h"

namespace sublet::strategies {

// Limits batch on each disk while services suffer because of it.
struct DiskCap {
  static constexpr bool kOutlivesPolicy = true;

  bool enabled = true;
  BasisPoints minimum = 33_pct;  // Of the rate that it had.

  struct State {
    struct Share {
      Flow recent;  // Fading sums, for the size of its requests.
      std::int64_t operations = 0;
    };

    struct Cap {
      LimiterState limiter;
      std::map<std::string, Share> shares;  // By pod uid.
    };

    Instant sampled_at;
    Baselines baselines;
    std::map<std::pair<Device, DiskAccess>, Cap> caps;
    std::optional<Instant> dirtied_at;  // When batch last had much that was waiting to be written back.
  };

  static void describe(const Schema<DiskCap>& spec);
  Plan propose(const Round& round, State& state) const;
  bool operator==(const DiskCap&) const = default;
};

SUBLET_RECORD(DiskCap::State::Share, recent, operations)
SUBLET_RECORD(DiskCap::State::Cap, limiter, shares)
SUBLET_RECORD(DiskCap::State, sampledAt, baselines, caps, dirtiedAt)

}  // namespace sublet::strategies
