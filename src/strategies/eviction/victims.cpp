#include "strategies/eviction/victims.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

namespace sublet::strategies {
namespace {

// Sums of these saturate.
using Size = Amount<struct SizeUnit>;

constexpr std::int32_t kOnboardedPriority = -5;
constexpr BasisPoints kWorthAnotherVictim = 90_pct;  // Of the smaller set's size.
constexpr BasisPoints kLongestLookAhead = 40_pct;    // Of what the candidates hold. Past that, few can be saved.

// The lesser goes first.
using Rank = std::array<std::int64_t, 5>;

struct Ranked {
  Holder holder;
  Rank rank;

  [[nodiscard]] Size size() const { return {holder.amount}; }
};

std::int64_t rank_by_request(const Pod& pod) {
  if (pod.ending == Ending::terminating || pod.deleting) return 0;
  return pod.eviction == EvictionRequest::unanswered ? 1 : pod.eviction == EvictionRequest::refused ? 3 : 2;
}

// The chart's class for onboarded pods is there for the kubelet, and ranks no batch below other batch.
std::int32_t priority_of(const Pod& pod) { return pod.priority == kOnboardedPriority ? 0 : pod.priority; }

Rank rank_of(const Holder& holder, VictimOrder order) {
  const Pod& pod = *holder.pod;
  const std::int64_t rank = rank_by_request(pod);
  const std::int64_t serves = pod.is_batch() ? 0 : 1;
  switch (order) {
    case VictimOrder::largest: return {rank, serves, -holder.amount, priority_of(pod)};
    case VictimOrder::busiest:
      return {rank, serves, priority_of(pod),
              -ratio(pod.usage.cpu.value_or(0_mcpu), pod.lent.requests.cpu.value_or(0_mcpu)).count};
    case VictimOrder::eviction_priority:
      return {rank, pod.hints.eviction_priority, assumed_priority(pod), pod.hints.sub_priority};
    case VictimOrder::least_work: return {rank, serves, holder.is_cause ? 0 : 1, priority_of(pod), -pod.over_share};
    case VictimOrder::priority: break;
  }
  return {rank, serves, priority_of(pod), -pod.over_share};
}

Size total_of(std::span<const Ranked> pods) {
  Size total;
  for (const Ranked& pod : pods) total += pod.size();
  return total;
}

// Both take equals, the largest first, that together cover the gap.

// Takes the pod that loses the least work for each byte that is likely to be wanted, again and again. Bytes past the
// gap are wanted only if growth goes on that far, and the chance of that is taken to fall exponentially.
std::vector<Ranked> cheapest_of(std::span<const Ranked> equals, Size gap, Size to_come) {
  std::vector<Ranked> left(equals.begin(), equals.end());
  std::vector<Ranked> taken;
  for (; gap > Size{}; gap -= taken.back().size()) {
    const Size most = share_of(total_of(left), kLongestLookAhead);
    const auto price = [&](const Ranked& pod) {
      const Size own = std::min(Size{pod.holder.to_come}, most);
      const auto mean = static_cast<double>(std::max(std::min(to_come - own, most), Size{1}).count);
      const auto beyond = static_cast<double>(at_least_zero(pod.size() - gap).count);
      const double wanted =
          static_cast<double>((std::min(pod.size(), gap) + own).count) - mean * std::expm1(-beyond / mean);
      return static_cast<double>(pod.holder.work.count()) / wanted;
    };
    const auto cheapest = std::ranges::min_element(left, {}, price);
    taken.push_back(*cheapest);
    to_come -= Size{cheapest->holder.to_come};
    left.erase(cheapest);
  }
  return taken;
}

// Takes each pod that leaves a gap, and notes each that would close it. The exact answer is a knapsack problem.
std::vector<Ranked> smallest_of(std::span<const Ranked> equals, Size gap) {
  struct Choice {
    Size total;
    std::size_t taken;
    const Ranked* last;
  };
  std::vector<Ranked> taken;
  Size total;
  std::optional<Choice> best;
  for (const Ranked& pod : equals) {
    const Size with_it = total + pod.size();
    if (with_it < gap) {
      taken.push_back(pod);
      total = with_it;
    } else if (!best || with_it < share_of(best->total, best->taken == taken.size() ? 100_pct : kWorthAnotherVictim)) {
      best = {with_it, taken.size(), &pod};
    }
  }
  taken.resize(best->taken);
  taken.push_back(*best->last);
  return taken;
}

// A large pod taken late can make smaller ones, taken for their low priority, unnecessary. One that has outstayed its
// grace period has nothing to lose.
void spare_the_unneeded(std::vector<Ranked>& victims, Size surplus) {
  for (std::size_t index = victims.size(); index-- > 0;) {
    if (victims[index].size() > surplus || victims[index].holder.pod->eviction == EvictionRequest::overdue) continue;
    surplus -= victims[index].size();
    victims.erase(victims.begin() + static_cast<std::ptrdiff_t>(index));
  }
}

}  // namespace

std::int32_t assumed_priority(const Pod& pod) {
  constexpr std::array kMiddles = {9500, 7500, 5500, 3500};
  return priority_of(pod) != 0 ? priority_of(pod) : kMiddles.at(static_cast<std::size_t>(koordinator_priority_of(pod)));
}

std::vector<Holder> choose_victims(std::vector<Holder> candidates, std::int64_t gap, VictimOrder order,
                                   const Finding& finding) {
  std::vector<Ranked> ranked;
  for (const Holder& holder : candidates) {
    if (holder.amount > 0) ranked.push_back({holder, rank_of(holder, order)});
  }
  std::ranges::sort(ranked, [](const Ranked& a, const Ranked& b) {
    return std::tie(a.rank, b.holder.amount, a.holder.pod->name) <
           std::tie(b.rank, a.holder.amount, b.holder.pod->name);
  });

  std::vector<Ranked> victims;
  Size open{gap};
  Size remaining = total_of(ranked);
  for (auto next = ranked.begin(); next != ranked.end() && open > Size{} && remaining.count >= finding.negligible;) {
    const auto end = order != VictimOrder::least_work
                         ? next + 1
                         : std::find_if(next, ranked.end(), [&](const Ranked& pod) { return pod.rank != next->rank; });
    std::vector<Ranked> taken(next, end);
    if (total_of(taken) >= open) {
      taken = finding.is_shortage ? cheapest_of(taken, open, Size{finding.to_come}) : smallest_of(taken, open);
    }
    for (const Ranked& pod : taken) {
      if (remaining.count < finding.negligible) break;
      victims.push_back(pod);
      open -= pod.size();
      remaining -= pod.size();
    }
    next = end;
  }
  if (order == VictimOrder::least_work) spare_the_unneeded(victims, Size{} - open);

  candidates.clear();
  for (const Ranked& victim : victims) candidates.push_back(victim.holder);
  return candidates;
}

}  // namespace sublet::strategies
