#include "numa/ledger.h"

#include <algorithm>

namespace sublet::numa {

NumaLedger::NumaLedger(const Machine& machine, const Reservation& reserved)
    : all_(machine.all()), allocatable_(kMostNodes), distances_(std::size_t{kMostNodes} * kMostNodes) {
  for (const Node& node : machine.nodes) {
    for (const auto& [type, total] : node.totals) {
      if (std::ranges::count(types_, type) == 0 && types_.size() < kMostTypes) types_.push_back(type);
    }
  }
  for (const Node& node : machine.nodes) {
    const auto id = static_cast<std::size_t>(node.id);
    Vector amounts = vector_of(node.totals).value_or(Vector{});
    for (std::size_t type = 1; type < kMostTypes; ++type) amounts[0] -= amounts[type];
    if (const auto own = reserved.find(node.id); own != reserved.end())
      amounts = amounts - vector_of(own->second).value_or(Vector{});
    allocatable_[id] = without_negatives(amounts);
    for (std::size_t other = 0; other < std::min(node.distances.size(), machine.nodes.size()); ++other) {
      distances_[id * kMostNodes + static_cast<std::size_t>(machine.nodes[other].id)] = node.distances[other];
    }
  }
  for (const Node& a : machine.nodes) {
    for (const Node& b : machine.nodes) {
      const int sum = distance(a.id, a.id) + distance(a.id, b.id) + distance(b.id, a.id) + distance(b.id, b.id);
      if (a.id < b.id) closest_pair_ = std::min(closest_pair_, sum);
    }
  }
}

std::optional<Vector> NumaLedger::vector_of(const Sizes& sizes) const {
  Vector amounts{};
  for (const auto& [type, size] : sizes) {
    const auto found = std::ranges::find(types_, type);
    if (found != types_.end()) {
      amounts[static_cast<std::size_t>(found - types_.begin())] =
          std::min(size.count, kLargestSize.count * kMostNodes * 2);
    } else if (size > Bytes{}) {
      return std::nullopt;
    }
  }
  return amounts;
}

Sizes NumaLedger::sizes_of(const Vector& amounts) const {
  Sizes sizes;
  for (std::size_t type = 0; type < types_.size(); ++type) sizes.emplace_back(types_[type], Bytes{amounts[type]});
  return sizes;
}

Vector NumaLedger::allocatable_in(Mask nodes) const {
  Vector sum{};
  for (; nodes != 0; nodes &= nodes - 1) sum = sum + allocatable(std::countr_zero(nodes));
  return sum;
}

Vector NumaLedger::free_in(Mask nodes) const {
  Vector free = allocatable_in(nodes);
  for (const Group& group : groups_) {
    if ((group.nodes & nodes) != 0) free = free - group.promised;
  }
  return without_negatives(free);
}

bool NumaLedger::allows(Mask nodes) const {
  return nodes != 0 && ((nodes & ~unused()) == 0 || std::ranges::binary_search(groups_, nodes, {}, &Group::nodes));
}

void NumaLedger::charge(Mask nodes, const Vector& amounts, int shares) {
  auto group = std::ranges::lower_bound(groups_, nodes, {}, &Group::nodes);
  if (group == groups_.end() || group->nodes != nodes) group = groups_.insert(group, {nodes, allocatable_in(nodes)});
  group->promised = group->promised + amounts;
  group->shares += shares;
  used_ = group->shares > 0 ? used_ | nodes : used_ & ~nodes;
  if (group->shares <= 0) groups_.erase(group);
}

}  // namespace sublet::numa
