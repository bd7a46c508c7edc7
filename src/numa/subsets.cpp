#include "numa/subsets.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace sublet::numa {
namespace {

// Up to this, trying every set is quicker than the tables that would avoid it.
constexpr int kNarrow = 2;
constexpr std::int64_t kStepsForASum = 16;  // Which also bounds their memory, to 12 MiB.

}  // namespace

Subsets::Subsets(const NumaLedger& ledger, Mask pool, const Vector& need)
    : ledger_(ledger), pool_(pool), need_(without_negatives(need)) {
  for (; pool != 0; pool &= pool - 1) ids_[size_++] = static_cast<std::uint8_t>(std::countr_zero(pool));
}

std::optional<int> Subsets::least_width(int most) {
  if (best(1)) return 1;
  if (most < kNarrow || !covers(ledger_.allocatable_in(pool_), need_)) return std::nullopt;
  if (best(kNarrow)) return kNarrow;
  for (std::size_t width = kNarrow + 1; width <= size_ && std::cmp_less_equal(width, most) && !effort.is_spent();
       ++width) {
    if (can_complete({.below = size_, .left = width, .need = need_})) return static_cast<int>(width);
  }
  return std::nullopt;
}

// Those for one more node.
void Subsets::add_fronts() {
  if (fronts_.empty()) {
    sums_.push_back({});
    return fronts_.assign(size_ + 1, {0, 1});
  }
  const std::size_t count = fronts_.size() / (size_ + 1);
  fronts_.resize(fronts_.size() + size_ + 1);
  std::vector<Vector> sums;
  for (std::size_t among = count; among <= size_; ++among) {
    const Range fewer = front(count - 1, among - 1);
    for (std::size_t at = fewer.begin; at < fewer.end; ++at) {
      Vector& sum = sums.emplace_back(sums_[at] + amounts(among - 1));
      for (std::size_t type = 0; type < kMostTypes; ++type) sum[type] = std::min(sum[type], need_[type]);
    }
    keep_unbeaten(sums);
    if (effort.is_spent()) return;
    front(count, among) = {sums_.size(), sums_.size() + sums.size()};
    sums_.insert(sums_.end(), sums.begin(), sums.end());
  }
}

void Subsets::keep_unbeaten(std::vector<Vector>& sums) {
  // With two types, those that are kept fall in the first and rise in the second, so only the last can beat the next.
  const bool is_planar = std::ranges::count(need_, 0) + 2 >= std::ssize(need_);
  std::ranges::sort(sums, std::greater());
  auto end = sums.begin();
  for (const Vector& sum : sums) {
    const auto first = is_planar && end != sums.begin() ? end - 1 : sums.begin();
    if (!effort.spend(kStepsForASum + (end - first))) return;
    if (std::none_of(first, end, [&](const Vector& kept) { return covers(kept, sum); })) *end++ = sum;
  }
  sums.erase(end, sums.end());
}

bool Subsets::can_complete(const Choice& choice) {
  while (fronts_.size() <= choice.left * (size_ + 1)) add_fronts();
  const Range range = front(choice.left, choice.below);
  effort.spend(static_cast<std::int64_t>(range.end - range.begin));
  for (std::size_t at = range.begin; at < range.end; ++at) {
    if (covers(sums_[at], choice.need)) return true;
  }
  return false;
}

// Swapping one for the other changes no set's distance.
bool Subsets::are_twins(int a, int b) const {
  const auto is_as_far = [&](int other) {
    return other == a || other == b || added_distance(a, only(other)) == added_distance(b, only(other));
  };
  return ledger_.distance(a, a) == ledger_.distance(b, b) && std::all_of(ids_.begin(), ids_.begin() + size_, is_as_far);
}

void Subsets::prepare_pruning() {
  betters_.assign(size_, 0);
  for (std::size_t at = 0; at < size_; ++at) {
    for (std::size_t lower = 0; lower < at; ++lower) {
      if (covers(amounts(lower), amounts(at)) && (!closest_ || are_twins(ids_[lower], ids_[at])))
        betters_[at] |= only(ids_[lower]);
    }
  }
  nearest_.clear();
  for (std::size_t at = 0; closest_ && at < size_; ++at) {
    const auto row = static_cast<std::ptrdiff_t>(nearest_.size());
    nearest_.push_back(0);
    for (std::size_t other = 0; other < size_; ++other) {
      if (other != at) nearest_.push_back(ledger_.distance(ids_[at], ids_[other]));
    }
    std::sort(nearest_.begin() + row, nearest_.end());
    std::partial_sum(nearest_.begin() + row, nearest_.end(), nearest_.begin() + row);
  }
}

std::int64_t Subsets::added_distance(int id, Mask nodes) const {
  std::int64_t sum = ledger_.distance(id, id);
  for (; nodes != 0; nodes &= nodes - 1) {
    sum += ledger_.distance(id, std::countr_zero(nodes)) + ledger_.distance(std::countr_zero(nodes), id);
  }
  return sum;
}

// As if each node that is still to be chosen had its own nearest for company.
std::int64_t Subsets::least_further_distance(const Choice& choice) {
  std::array<std::int64_t, kMostNodes> each{};
  for (std::size_t at = 0; at < choice.below; ++at) {
    each[at] = added_distance(ids_[at], choice.nodes) + nearest_[at * size_ + choice.left - 1];
  }
  effort.spend(static_cast<std::int64_t>(choice.below) * width_of(choice.nodes));
  std::nth_element(each.begin(), each.begin() + choice.left - 1, each.begin() + choice.below);
  return std::accumulate(each.begin(), each.begin() + choice.left, std::int64_t{0});
}

void Subsets::extend(const Choice& choice) {
  for (std::size_t at = choice.left - 1;
       at < choice.below && (!best_ || best_distance_ > unbeatable_) && effort.spend(); ++at) {
    const int id = ids_[at];
    if (choice.left == 1 && !covers(amounts(at), choice.need)) continue;
    const std::int64_t distance = closest_ ? choice.distance + added_distance(id, choice.nodes) : 0;
    if (best_ && distance >= best_distance_) continue;
    Choice next{at, choice.left - 1, choice.nodes | only(id), 0, distance, choice.need - amounts(at)};
    if (prunes_) {
      next.owed = (choice.owed | betters_[at]) & ~only(id);
      if (next.owed >= only(id) || std::cmp_greater(width_of(next.owed), next.left) || !can_complete(next)) continue;
      if (best_ && next.left > 0 && distance + least_further_distance(next) >= best_distance_) continue;
    }
    if (next.left > 0) {
      extend(next);
    } else if (!*test_ || (*test_)(next.nodes)) {
      best_ = next.nodes;
      best_distance_ = distance;
    }
  }
}

std::optional<Mask> Subsets::best(int width, bool closest, const Test& test) {
  closest_ = closest;
  prunes_ = width > kNarrow;
  unbeatable_ = closest && width == 2 ? ledger_.closest_pair() : 0;
  test_ = &test;
  best_.reset();
  if (prunes_) prepare_pruning();
  extend({.below = size_, .left = static_cast<std::size_t>(width), .need = need_});
  test_ = nullptr;
  return best_;
}

}  // namespace sublet::numa
