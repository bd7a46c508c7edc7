#include "strategies/lending/moving_mean.h"

#include <algorithm>

namespace sublet::strategies {

MovingWindow::MovingWindow(Duration length, Instant now, Duration lasted) {
  using Seconds = std::chrono::duration<double>;
  constexpr std::int64_t kSlices = MovingMean::kSlices;
  const Duration slice = std::max(length / (kSlices - 1), Duration(1));
  const Duration end = now.time_since_epoch();
  newest_ = end / slice;
  for (std::int64_t number = std::max<std::int64_t>(newest_ - kSlices + 1, 0); number <= newest_; ++number) {
    const Duration from = number * slice;
    slices_[static_cast<std::size_t>(number % kSlices)] = {
        number, std::max(Seconds(std::min(end, from + slice) - std::max(end - lasted, from)).count(), 0.0),
        std::clamp(Seconds(from + slice - (end - length)) / slice, 0.0, 1.0)};
  }
}

void MovingWindow::add(MovingMean& mean, double use) const {
  for (std::size_t place = 0; place < slices_.size(); ++place) {
    const Slice& slice = slices_[place];
    if (slice.number > mean.newest) mean.sums[place] = mean.seconds[place] = 0;
    mean.sums[place] += slice.seconds * use;
    mean.seconds[place] += slice.seconds;
  }
  mean.newest = newest_;
}

std::optional<double> MovingWindow::value_of(const MovingMean& mean) const {
  double sum = 0;
  double seconds = 0;
  for (std::size_t place = 0; place < slices_.size(); ++place) {
    sum += slices_[place].within * mean.sums[place];
    seconds += slices_[place].within * mean.seconds[place];
  }
  return seconds > 0 ? std::optional(sum / seconds) : std::nullopt;
}

}  // namespace sublet::strategies
