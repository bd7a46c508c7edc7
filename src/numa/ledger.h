#pragma once

#include <algorithm>
#include <array>

#include "model/numa.h"

namespace sublet::numa {

// Bytes of each of a machine's types, memory first.
using Vector = std::array<std::int64_t, kMostTypes>;

inline Vector operator+(Vector a, const Vector& b) {
  for (std::size_t type = 0; type < kMostTypes; ++type) a[type] += b[type];
  return a;
}

inline Vector operator-(Vector a, const Vector& b) {
  for (std::size_t type = 0; type < kMostTypes; ++type) a[type] -= b[type];
  return a;
}

inline Vector without_negatives(Vector amounts) {
  for (std::int64_t& amount : amounts) amount = std::max<std::int64_t>(amount, 0);
  return amounts;
}

inline bool covers(const Vector& have, const Vector& need) {
  for (std::size_t type = 0; type < kMostTypes; ++type) {
    if (have[type] < need[type]) return false;
  }
  return true;
}

// What each node has, and what each group has promised. No decision depends on how a group's promises fall on its
// nodes, so that is not kept.
class NumaLedger {
 public:
  // Nodes that are used together, and so only together.
  struct Group {
    Mask nodes = 0;
    Vector allocatable{};
    Vector promised{};  // More than is allocatable, if the nodes have shrunk since.
    int shares = 0;
  };

  NumaLedger(const Machine& machine, const Reservation& reserved);

  // Nothing if it asks for some of a type that the machine lacks.
  [[nodiscard]] std::optional<Vector> vector_of(const Sizes& sizes) const;
  [[nodiscard]] Sizes sizes_of(const Vector& amounts) const;

  [[nodiscard]] Mask all() const { return all_; }
  [[nodiscard]] Mask unused() const { return all_ & ~used_; }
  [[nodiscard]] const std::vector<Group>& groups() const { return groups_; }  // By mask.
  [[nodiscard]] const Vector& allocatable(int id) const { return allocatable_[static_cast<std::size_t>(id)]; }
  [[nodiscard]] Vector allocatable_in(Mask nodes) const;
  // `nodes` must split no group.
  [[nodiscard]] Vector free_in(Mask nodes) const;
  [[nodiscard]] int distance(int from, int to) const {
    return distances_[static_cast<std::size_t>(from) * kMostNodes + static_cast<std::size_t>(to)];
  }
  // The least that two nodes have between them and to themselves.
  [[nodiscard]] int closest_pair() const { return closest_pair_; }
  // The group rule: each node is unused, or used with exactly these.
  [[nodiscard]] bool allows(Mask nodes) const;

  // `shares` is how many containers come, or if negative go. A group ends with its last.
  void charge(Mask nodes, const Vector& amounts, int shares);

 private:
  std::vector<std::string> types_{std::string(kMemory)};
  Mask all_ = 0;
  Mask used_ = 0;
  std::vector<Vector> allocatable_;
  std::vector<int> distances_;
  int closest_pair_ = std::numeric_limits<int>::max();
  std::vector<Group> groups_;
};

}  // namespace sublet::numa
