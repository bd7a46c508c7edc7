#pragma once

#include <optional>

#include "base/time.h"
#include "base/units.h"

namespace sublet::agent {

// Follows the memory of a workload that was killed or has exited. It is on its way out for as long as it shrinks.
class MemoryRelease {
 public:
  static constexpr Duration kStuckAfter = 1s;
  static constexpr Duration kForgetAfter = 30s;

  MemoryRelease() = default;
  // It may have grown since its last sample, so the next one is the first that counts.
  explicit MemoryRelease(Instant now) : shrank_at_(now) {}

  void sample(Bytes used, Instant now) {
    if (least_ && used >= *least_) return;
    least_ = used;
    shrank_at_ = now;
  }
  [[nodiscard]] Bytes least() const { return least_.value_or(Bytes{}); }
  [[nodiscard]] Duration still_for(Instant now) const { return now - shrank_at_; }
  [[nodiscard]] bool is_stuck(Instant now) const { return still_for(now) >= kStuckAfter; }

 private:
  std::optional<Bytes> least_;
  Instant shrank_at_;
};

}  // namespace sublet::agent
