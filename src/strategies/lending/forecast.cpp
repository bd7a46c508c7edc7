#include "strategies/lending/forecast.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace sublet::strategies {
namespace {

constexpr Duration kDay = 24h;
constexpr Duration kWeek = 7 * kDay;
constexpr Duration kRelease = 1min;  // In this time the level covers 63% of the way down to present use.

// How much of the way up to each window's peak the forecast goes. Chosen on the tuning parts of bench/forecast/gain.py.
constexpr std::pair<Duration, double> kWeights[] = {{1h, 0.4}, {kDay, 0.1}, {kWeek, 0.1}};

double share(Duration part, Duration whole) {
  return part >= whole ? 1 : static_cast<double>(part.count()) / static_cast<double>(whole.count());
}

double peak_within(const UseHistory& history, Duration window) {
  const auto first = std::ranges::partition_point(
      history.peaks, [&](const UseHistory::Peak& peak) { return *history.seen_at - peak.at >= window; });
  return first != history.peaks.end() ? first->use : 0;
}

// Keeps one peak for each five minutes of the last hour, and one for each hour before: under 200 in all.
void thin(std::vector<UseHistory::Peak>& peaks, Instant now) {
  std::erase_if(peaks, [&](const UseHistory::Peak& peak) { return now - peak.at >= kWeek; });
  const auto same_slot = [&](const UseHistory::Peak& older, const UseHistory::Peak& newer) {
    const Duration slot = now - newer.at < 1h ? 5min : 1h;
    return older.at.time_since_epoch() / slot == newer.at.time_since_epoch() / slot;
  };
  peaks.erase(std::unique(peaks.begin(), peaks.end(), same_slot), peaks.end());
}

// Only whole minutes reach the long memory, so that a spike of seconds costs minutes of lending and not a week.
void close_minute(UseHistory& history, Instant now) {
  const double use = history.minute_mean;
  const Duration lasted = std::exchange(history.minute_so_far, {});
  while (!history.peaks.empty() && history.peaks.back().use <= use) history.peaks.pop_back();
  history.peaks.push_back({now, use});
  const double fall = peak_within(history, 1h) - use;
  thin(history.peaks, now);
  history.learnt_for = std::min(history.learnt_for + lasted, kDay);
  history.swing = std::sqrt(std::lerp(history.swing * history.swing, fall * fall, share(lasted, history.learnt_for)));
}

}  // namespace

void learn(UseHistory& history, double use, Instant now, Duration lasted) {
  const std::chrono::duration<double> since = now - std::exchange(history.seen_at, now).value_or(now);
  history.level = use + std::max(history.level - use, 0.0) * std::exp(-std::max(since / kRelease, 0.0));
  history.minute_so_far += lasted;
  history.minute_mean = std::lerp(history.minute_mean, use, share(lasted, history.minute_so_far));
  if (history.minute_so_far >= 1min) close_minute(history, now);
}

void learn(UseBaseline& baseline, double use, Duration lasted) {
  baseline.measured_for += lasted;
  baseline.typical += (use - baseline.typical) * share(lasted, std::min<Duration>(baseline.measured_for, 1h));
  baseline.highest = std::max(baseline.highest, use);
}

double expected_peak(const UseHistory& history) {
  double peak = history.level + history.swing;
  for (const auto& [window, weight] : kWeights) {
    peak += weight * std::max(peak_within(history, window) - history.level, 0.0);
  }
  return peak;
}

void shift(UseHistory& history, double use) {
  if (!history.seen_at) return;
  for (double* each : {&history.level, &history.minute_mean}) *each = std::max(*each + use, 0.0);
  for (UseHistory::Peak& peak : history.peaks) peak.use = std::max(peak.use + use, 0.0);
}

void limit(UseHistory& history, double use, double swing) {
  for (double* each : {&history.level, &history.minute_mean}) *each = std::min(*each, use);
  for (UseHistory::Peak& peak : history.peaks) peak.use = std::min(peak.use, use);
  history.swing = std::min(history.swing, swing);
}

}  // namespace sublet::strategies
