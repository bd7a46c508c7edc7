#include "strategies/memory/memory_throttle.h"

#include <algorithm>
#include <utility>

namespace sublet::strategies {
namespace {

constexpr BasisPoints kAtTheMark = 90_pct;  // The kernel's own memory is in neither figure.
constexpr BasisPoints kStalling = 10_pct;
constexpr Duration kLiftedFor = 5min;
constexpr BasisPoints kUsualStep = 2_pct;
constexpr Bytes kWorthReclaiming = 1_MiB;

MemoryAmounts lent_or_own(const Pod& pod, const Demand& lent, const Demand& own) {
  const Demand& demand = pod.is_batch() && (lent.requests.memory || lent.limits.memory) ? lent : own;
  return {demand.requests.memory.value_or(Bytes{}), demand.limits.memory};
}

}  // namespace

MemoryAmounts amounts_of(const Pod& pod) { return lent_or_own(pod, pod.lent, pod.own); }

MemoryAmounts amounts_of(const Pod& pod, const Container& container) {
  return lent_or_own(pod, container.lent, container.own);
}

MemoryThrottle::MemoryThrottle(const Snapshot& snapshot, ThrottleState& state)
    : snapshot_(snapshot),
      allocatable_(snapshot.node.memory.front().capacity - snapshot.node.memory.front().reserved),
      lifted_before_(std::exchange(state.lifted, {})),
      lifted_(state.lifted),
      is_new_sample_(std::exchange(state.sampled_at, snapshot.cpu_sampled_at) != snapshot.cpu_sampled_at) {}

Bytes MemoryThrottle::ceiling_of(const MemoryAmounts& amounts) const {
  return std::max(amounts.limit.value_or(allocatable_), amounts.request);
}

Bytes MemoryThrottle::high_of(const MemoryAmounts& amounts, BasisPoints share) const {
  return amounts.request + share_of(ceiling_of(amounts) - amounts.request, share);
}

std::optional<Bytes> MemoryThrottle::lowest_mark(const Pod& pod, const MemorySettings& settings) const {
  std::optional<Bytes> lowest;
  const auto lower_to = [&](Bytes mark) { lowest = std::min(lowest.value_or(mark), mark); };
  for (const Container& container : pod.containers) {
    const MemoryAmounts amounts = amounts_of(pod, container);
    if (settings.high > 0_pct) lower_to(share_of(high_of(amounts, *settings.high), kAtTheMark));
    if (settings.reclaim_at > 0_pct && amounts.limit) lower_to(share_of(*amounts.limit, *settings.reclaim_at));
  }
  return lowest;
}

// The kernel never kills for memory.high. With no cache left to give up, a group would crawl there for ever.
void MemoryThrottle::hold_at(Plan& plan, const Target& target, Bytes high, const Usage& usage, bool stalls,
                             std::string reason) {
  plan.prerecord.push_back({target, Knob::memory_high});
  if (!usage.memory && !snapshot_.steady) return;
  const Bytes mark = share_of(high, kAtTheMark);
  if (usage.memory >= mark || (stalls && usage.memory.value_or(Bytes{}) + usage.cache.value_or(Bytes{}) >= mark)) {
    lifted_[target] = {high, snapshot_.now + kLiftedFor};
  } else if (const auto before = lifted_before_.find(target); before != lifted_before_.end()) {
    // Another revision's value, or a new pod of the same name, starts afresh.
    if (before->second.high == high && snapshot_.now < before->second.until) lifted_.insert(*before);
  }
  if (lifted_.contains(target)) {
    plan.skips.push_back({target, Knob::memory_high, "lifted, since it would stall there", Skip::Kind::replaced});
  } else {
    plan.writes.push_back({target, Knob::memory_high, high, std::move(reason), Lifetime::leased});
  }
}

void MemoryThrottle::hold(Plan& plan, const Pod& pod, const Tuned<MemorySettings>& tuned) {
  const BasisPoints share = tuned.settings.high.value_or(0_pct);
  if (share == 0_pct) return;
  if (!snapshot_.steady && pod.usage.cpu && !pod.usage.memory_stall) {
    plan.skips.push_back(
        {Target::node(), Knob::memory_high, "without PSI, a stall on page cache is not seen or lifted"});
  }
  const auto hold_between = [&](const Target& target, const MemoryAmounts& amounts, const Usage& usage) {
    hold_at(
        plan, target, high_of(amounts, share), usage, pod.usage.memory_stall >= kStalling,
        fmt::format("{} of the way from {} to {}, by {}", share, amounts.request, ceiling_of(amounts), tuned.source));
  };
  // No container holds more than its pod.
  const bool is_far = pod.usage.is_below(lowest_mark(pod, tuned.settings).value_or(Bytes{}));
  for (const Container& container : pod.containers) {
    hold_between(Target::of(pod, container), amounts_of(pod, container), is_far ? pod.usage : container.usage);
  }
  if (pod.shares_memory_limit) hold_between(Target::of(pod), amounts_of(pod), snapshot_.steady ? Usage{} : pod.usage);
}

void MemoryThrottle::hold_best_effort(Plan& plan, const Policy& policy) {
  const BasisPoints share = policy.memory_qos.best_effort_high;
  if (share == 0_pct) return;
  hold_at(plan, Target::best_effort_group(), share_of(allocatable_, share), {.memory = snapshot_.node.best_effort_use},
          false,
          fmt::format("{} of the node's allocatable {}, by {}", share, allocatable_,
                      source_of(Knob::memory_high, nullptr, policy)));
}

void MemoryThrottle::reclaim(Plan& plan, const Pod& pod, const Tuned<MemorySettings>& tuned) const {
  const BasisPoints at = tuned.settings.reclaim_at.value_or(0_pct);
  if (at == 0_pct) return;
  if (!snapshot_.node.kernel.memory_reclaim) {
    plan.skips.push_back({.reason = "background reclaim needs memory.reclaim, of Linux 5.19"});
    return;
  }
  plan.skips.push_back({.reason = "a stock kernel has no watermarks for a cgroup: replaced by memory.reclaim",
                        .kind = Skip::Kind::replaced});
  if (!is_new_sample_) return;
  for (const Container& container : ContainersOf(pod)) {
    const auto& [request, limit] = amounts_of(pod, container);
    const Usage& usage = container.usage;
    if (!limit || !usage.memory || !usage.cache || *usage.memory + *usage.cache < share_of(*limit, at)) continue;
    const Bytes goal = share_of(*limit, at - tuned.settings.reclaim_step.value_or(kUsualStep));
    // Out of reach, the goal would cost it all its cache, its code too. The kernel ignores its protection here.
    const Bytes kept = std::max(goal, share_of(request, tuned.settings.min.value_or(0_pct)));
    const Bytes amount = *usage.memory + *usage.cache - kept;
    if (*usage.memory >= goal || amount < kWorthReclaiming) continue;
    plan.reclaims.push_back({Target::of(pod, container), amount,
                             fmt::format("it is over {} of its limit of {}, by {}", at, *limit, tuned.source), true});
  }
}

}  // namespace sublet::strategies
