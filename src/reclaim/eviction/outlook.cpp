#include "reclaim/eviction/outlook.h"

#include <algorithm>
#include <utility>

namespace sublet::reclaim {
namespace {

constexpr Duration kRateWindow = 2s;
constexpr Duration kRiseWindow = 1h;

// Any victim has to start again, and to fill its memory again. Among pods of which no more is known, these two choose
// the fewest and then the smallest.
constexpr Duration kWorkOfStarting = 10s;
constexpr Bytes kRefilledInASecond = 100_MiB;
constexpr int kAgeToWork = 10;  // A job that waits for a disk, a network or a GPU does work too.

Trend advanced(const Trend* before, Bytes amount, Instant now) {
  const Trend::Mark mark{now, amount};
  if (before == nullptr) return {now, mark, mark, mark};
  Trend trend = *before;
  const Duration passed = std::min(now - trend.floor.at, kRiseWindow);
  const Bytes lift{scale((amount - trend.floor.amount).count, passed.count(), kRiseWindow.count())};
  trend.floor = {now, std::min(amount, trend.floor.amount + lift)};
  if (now - trend.newer.at >= kRateWindow) trend.older = std::exchange(trend.newer, mark);
  return trend;
}

Growth growth_in(const Trend& trend, Bytes amount, Instant now) {
  if (now <= trend.older.at) return {};
  const Bytes rate{
      scale(at_least_zero(amount - trend.older.amount).count, Duration(1s).count(), (now - trend.older.at).count())};
  return {rate, std::min(amount - trend.floor.amount, rate * (kRiseWindow / 1s))};
}

Bytes use_beside_batch(const Snapshot& snapshot, const MemoryBound& bound) {
  Bytes use = *bound.needed();
  for (const Pod& pod : snapshot.pods) {
    if (pod.is_batch() && pod.lies_under(bound.scope)) use -= pod.usage.memory.value_or(Bytes{});
  }
  return use;
}

template <class Key>
const Trend* trend_in(const std::map<Key, Trend>& trends, const Key& key) {
  const auto found = trends.find(key);
  return found != trends.end() ? &found->second : nullptr;
}

}  // namespace

Outlook::Outlook(const Snapshot& snapshot, EvictionState& state) : snapshot_(snapshot), state_(state) {
  for (const Pod& pod : snapshot.pods) {
    if (!pod.is_batch() || !pod.usage.memory) continue;
    const Trend trend = advanced(trend_in(state.batch_trends, pod.uid), *pod.usage.memory, snapshot.now);
    state.batch_trends[pod.uid] = trend;
  }
  std::erase_if(state.batch_trends, [&](const auto& each) { return each.second.floor.at != snapshot.now; });
  for (const MemoryBound& bound : snapshot.node.memory) {
    if (!bound.used) continue;
    const Trend trend =
        advanced(trend_in(state.other_trends, bound.scope), use_beside_batch(snapshot, bound), snapshot.now);
    state.other_trends[bound.scope] = trend;
  }
}

Growth Outlook::growth_of(const Pod& pod) const {
  const Trend* trend = trend_in(state_.batch_trends, pod.uid);
  return trend != nullptr && pod.usage.memory ? growth_in(*trend, *pod.usage.memory, snapshot_.now) : Growth{};
}

Growth Outlook::growth_beside_batch(const MemoryBound& bound) const {
  return growth_in(state_.other_trends.at(bound.scope), use_beside_batch(snapshot_, bound), snapshot_.now);
}

Duration Outlook::work_of(const Pod& pod) const {
  const Trend* trend = trend_in(state_.batch_trends, pod.uid);
  const Duration age = trend != nullptr ? snapshot_.now - trend->first_seen : Duration{};
  const Duration refill{
      scale(pod.usage.memory.value_or(Bytes{}).count, Duration(1s).count(), kRefilledInASecond.count)};
  return std::max(pod.usage.cpu_time, age / kAgeToWork) + kWorkOfStarting + refill;
}

}  // namespace sublet::reclaim
