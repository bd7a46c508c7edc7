#include "strategies/eviction/outlook.h"

#include <algorithm>
#include <utility>

namespace sublet::strategies {
namespace {

// Marks go by growth and not by time, so that a leak of days and a surge of a second are told from noise alike.
constexpr BasisPoints kBetweenMarks{250};  // Of capacity.
constexpr int kMostMarksAhead = 20;
constexpr Duration kRiseWindow = 1h;

// Any victim has to start again, and to fill its memory again. Among pods of which no more is known, these two choose
// the fewest and then the smallest.
constexpr Duration kWorkOfStarting = 10s;
constexpr Bytes kRefilledInASecond = 100_MiB;
constexpr int kAgeToWork = 10;  // A job that waits for a disk, a network or a GPU does work too.

Trend first_sight(Bytes amount, Instant now) { return {now, now, amount, amount, amount, amount}; }

// Gives what it has gained since the last mark.
Bytes advance(Trend& trend, Bytes amount, Instant now) {
  const Duration passed = std::min(now - std::exchange(trend.seen_at, now), kRiseWindow);
  const Bytes lift{scale((trend.amount - trend.floor).count, passed.count(), kRiseWindow.count())};
  trend.amount = amount;
  trend.floor = std::min(amount, trend.floor + lift);
  return at_least_zero(amount - trend.newer);
}

void follow(Trends& trends, const Snapshot& snapshot, const MemoryBound& bound) {
  Bytes others = *bound.needed();
  Bytes gained;
  for (const Pod& pod : snapshot.pods) {
    if (!pod.is_batch() || !pod.usage.memory || !pod.lies_under(bound.scope)) continue;
    others -= *pod.usage.memory;
    Trend& trend = trends.of_batch.try_emplace(pod.uid, first_sight(*pod.usage.memory, snapshot.now)).first->second;
    gained += advance(trend, *pod.usage.memory, snapshot.now);
  }
  std::erase_if(trends.of_batch, [&](const auto& each) { return each.second.seen_at != snapshot.now; });
  if (!trends.of_others) trends.of_others = first_sight(others, snapshot.now);
  gained += advance(*trends.of_others, others, snapshot.now);

  // What has shrunk and grows again is growing, though it is still below its mark.
  const Bytes step = share_of(bound.usable(), kBetweenMarks);
  const auto mark = [&](Trend& trend) {
    if (gained >= step) trend.older = std::exchange(trend.newer, trend.amount);
    if (trend.amount + step <= trend.newer) trend.older = trend.newer = trend.amount;
  };
  for (auto& [uid, trend] : trends.of_batch) mark(trend);
  mark(*trends.of_others);
}

Growth growth_in(const Trend& trend) {
  const Bytes latest = at_least_zero(trend.amount - trend.older);
  return {latest, std::min(trend.amount - trend.floor, latest * kMostMarksAhead)};
}

}  // namespace

Outlook::Outlook(const Snapshot& snapshot, EvictionState& state) : trends_(state.trends) {
  for (const MemoryBound& bound : snapshot.node.memory) {
    if (bound.used) follow(state.trends[bound.scope], snapshot, bound);
  }
}

const Trend* Outlook::trend_of(const Pod& pod, MemoryScope scope) const {
  const auto trends = trends_.find(scope);
  if (trends == trends_.end()) return nullptr;
  const auto found = trends->second.of_batch.find(pod.uid);
  return found != trends->second.of_batch.end() ? &found->second : nullptr;
}

Growth Outlook::growth_of(const Pod& pod, MemoryScope scope) const {
  const Trend* trend = trend_of(pod, scope);
  return trend != nullptr ? growth_in(*trend) : Growth{};
}

Growth Outlook::growth_beside_batch(MemoryScope scope) const { return growth_in(*trends_.at(scope).of_others); }

Duration Outlook::work_of(const Pod& pod) const {
  const Trend* trend = trend_of(pod, MemoryScope::machine);
  const Duration age = trend != nullptr ? trend->seen_at - trend->first_seen : Duration{};
  const Bytes held = pod.usage.memory.value_or(Bytes{});
  const Duration refill{scale(held.count, Duration(1s).count(), kRefilledInASecond.count)};
  return std::max(pod.usage.cpu_time, age / kAgeToWork) + kWorkOfStarting + refill;
}

}  // namespace sublet::strategies
