#pragma once

#include <functional>

#include "numa/ledger.h"

namespace sublet::numa {

// Bounds one search. A step takes some nanoseconds.
class Effort {
 public:
  static constexpr std::int64_t kMostSteps = 4'000'000;

  // False from the step that passes the bound.
  bool spend(std::int64_t steps = 1) { return (spent_ += steps) <= kMostSteps; }
  [[nodiscard]] bool is_spent() const { return spent_ > kMostSteps; }

 private:
  std::int64_t spent_ = 0;
};

// Searches the sets of a pool's nodes whose allocatable memory covers a need, without listing them.
//
// For each count j and each i, it keeps the best sums of j among the first i nodes: those that no other beats in every
// type. That tells exactly whether a partial choice can be completed, so the lowest mask takes no backtracking.
class Subsets {
 public:
  using Test = std::function<bool(Mask)>;

  Subsets(const NumaLedger& ledger, Mask pool, const Vector& need);

  // Nothing if it takes more than `most` or than the pool has, or if the effort is spent first.
  std::optional<int> least_width(int most = kMostNodes);
  // Of those with `width` nodes that pass `test`: the closest together if asked for, and then the lowest mask. When the
  // effort is spent, the best so far. A set that passes must still pass with a larger node in place of one of its own.
  std::optional<Mask> best(int width, bool closest = false, const Test& test = nullptr);

  Effort effort;

 private:
  struct Range {
    std::size_t begin = 0;
    std::size_t end = 0;
  };

  // A partial choice. Nodes are chosen from the highest down, so that masks come up in rising order.
  struct Choice {
    std::size_t below = 0;  // The rest come from the first so many of the pool.
    std::size_t left = 0;
    Mask nodes = 0;
    Mask owed = 0;
    std::int64_t distance = 0;
    Vector need{};
  };

  [[nodiscard]] const Vector& amounts(std::size_t at) const { return ledger_.allocatable(ids_[at]); }
  [[nodiscard]] Range& front(std::size_t count, std::size_t among) { return fronts_[count * (size_ + 1) + among]; }
  void add_fronts();
  void keep_unbeaten(std::vector<Vector>& sums);
  bool can_complete(const Choice& choice);
  void prepare_pruning();
  [[nodiscard]] bool are_twins(int a, int b) const;
  [[nodiscard]] std::int64_t added_distance(int id, Mask nodes) const;
  std::int64_t least_further_distance(const Choice& choice);
  void extend(const Choice& choice);

  const NumaLedger& ledger_;
  Mask pool_;
  Vector need_;
  std::array<std::uint8_t, kMostNodes> ids_{};
  std::size_t size_ = 0;

  std::vector<Vector> sums_;
  std::vector<Range> fronts_;

  // Of the search in hand.
  bool closest_ = false;
  bool prunes_ = false;
  const Test* test_ = nullptr;
  std::vector<Mask> betters_;          // For each node, the lower ones that serve as well in every way.
  std::vector<std::int64_t> nearest_;  // For each node and count, its distance to so many others at the least.
  std::int64_t unbeatable_ = 0;
  std::optional<Mask> best_;
  std::int64_t best_distance_ = 0;
};

}  // namespace sublet::numa
