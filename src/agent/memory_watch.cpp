#include "agent/memory_watch.h"

#include <algorithm>

namespace sublet::agent {
namespace {

constexpr BasisPoints kMoveThatCounts{25};  // Of capacity.
constexpr BasisPoints kMoveThatCountsWhenCalm = 1_pct;
constexpr Duration kShortestGap = 5ms;
// About twice what a core can fault in. Past eight cores, memory bandwidth is the limit.
constexpr Bytes kFastestGrowthPerCore = 4_GiB;
constexpr std::int64_t kMostCores = 8;

}  // namespace

MemoryWatch::MemoryWatch(EventLoop& loop, Clerk& clerk, ReadBounds read_bounds, Callback moved)
    : loop_(loop), clerk_(clerk), read_bounds_(std::move(read_bounds)), moved_(std::move(moved)), timer_(loop, [this] {
        look();
      }) {}

void MemoryWatch::arm(const MemoryPolicy& policy, std::shared_ptr<kernel::CgroupDir> group,
                      std::optional<Bytes> limit) {
  calm_below_ = policy.hold_at - kMoveThatCountsWhenCalm * 2;
  std::vector<Bytes> thresholds;
  for (const BasisPoints step : {policy.reclaim_at, policy.hold_at, policy.evict_at, policy.kill_at}) {
    if (limit) thresholds.push_back(share_of(*limit, step));
  }
  auto alarms = std::make_shared<kernel::MemoryAlarms>(
      loop_, [this] { timer_.fire_within(looked_at_ + kShortestGap - Clock::now()); });
  clerk_.post(
      [alarms = alarms.get(), thresholds, dir = std::move(group)](Books&) {
        std::vector<std::string> armed = dir ? alarms->arm_group(*dir, thresholds) : std::vector<std::string>{};
        std::ranges::move(alarms->arm_machine(), std::back_inserter(armed));
        return armed;
      },
      // This side alone owns them, so that they are destroyed on the loop.
      [this, alarms](std::vector<std::string> armed) {
        alarms_ = alarms;
        armed_ = std::move(armed);
      });
}

void MemoryWatch::follow(const Snapshot& snapshot, bool enabled) {
  last_round_ = enabled && !snapshot.batch_pods().empty() ? snapshot.node.memory : std::vector<MemoryBound>{};
  fastest_growth_ =
      kFastestGrowthPerCore * std::clamp<std::int64_t>(snapshot.node.cpu_capacity.count / 1000, 1, kMostCores);
  schedule(last_round_);
}

bool MemoryWatch::has_moved(const MemoryBound& before, const MemoryBound& after) const {
  if (!before.used || !after.used) return before.used != after.used;
  const auto [least, most] = std::minmax(*before.used, *after.used);
  const bool calm = most < share_of(after.capacity, calm_below_);
  return most - least >= share_of(after.capacity, calm ? kMoveThatCountsWhenCalm : kMoveThatCounts);
}

void MemoryWatch::look() {
  looked_at_ = Clock::now();
  if (last_round_.empty()) return;
  const std::vector<MemoryBound> bounds = read_bounds_(looked_at_);
  if (std::ranges::equal(last_round_, bounds, std::not_fn(std::bind_front(&MemoryWatch::has_moved, this))))
    return schedule(bounds);
  moved_();
}

void MemoryWatch::schedule(const std::vector<MemoryBound>& bounds) {
  for (const MemoryBound& bound : bounds) {
    if (!bound.used) continue;
    const Duration until_full(scale((bound.capacity - *bound.used).count, Duration(1s).count(), fastest_growth_.count));
    if (until_full < 1s) timer_.fire_within(std::max(until_full, 2 * kShortestGap));
  }
}

}  // namespace sublet::agent
