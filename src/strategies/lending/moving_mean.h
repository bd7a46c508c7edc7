#pragma once

#include "model/settings/lending.h"

namespace sublet::strategies {

// How one round falls on the slices of a window. It is worked out once, for the means of all pods.
class MovingWindow {
 public:
  MovingWindow(Duration length, Instant now, Duration lasted);

  // Takes `use` to have lasted all the round.
  void add(MovingMean& mean, double use) const;
  // Over what is known of the window, which may be nothing.
  [[nodiscard]] std::optional<double> value_of(const MovingMean& mean) const;

 private:
  struct Slice {
    std::int64_t number = 0;
    double seconds = 0;  // Of this round.
    double within = 0;   // The share of it that is still in the window.
  };

  std::int64_t newest_ = 0;
  std::array<Slice, MovingMean::kSlices> slices_;
};

}  // namespace sublet::strategies
