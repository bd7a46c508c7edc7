#include "numa/hints.h"

#include <algorithm>

namespace sublet::numa {
namespace {

std::int64_t distance_within(const NumaLedger& ledger, Mask nodes) {
  std::int64_t sum = 0;
  for (Mask from = nodes; from != 0; from &= from - 1) {
    for (Mask to = nodes; to != 0; to &= to - 1) sum += ledger.distance(std::countr_zero(from), std::countr_zero(to));
  }
  return sum;
}

// Whether the items can be dealt among the bins. An item never goes to an earlier bin than its equal before it.
bool fit(std::span<const Vector> items, std::span<Vector> bins, std::size_t first_bin, Effort& effort) {
  if (items.empty()) return true;
  for (std::size_t at = first_bin; at < bins.size() && effort.spend(4); ++at) {
    const auto earlier = bins.subspan(first_bin, at - first_bin);
    if (!covers(bins[at], items[0]) || std::ranges::count(earlier, bins[at]) > 0) continue;
    bins[at] = bins[at] - items[0];
    if (fit(items.subspan(1), bins, items.size() > 1 && items[1] == items[0] ? at : 0, effort)) return true;
    bins[at] = bins[at] + items[0];
  }
  return false;
}

}  // namespace

Hints::Hints(const NumaLedger& ledger, const Sizes& request, std::span<const Leftover> leftovers)
    : ledger_(ledger),
      need_(ledger.vector_of(request)),
      types_(static_cast<int>(std::min(request.size(), kMostTypes))),
      unused_(ledger, ledger.unused(), need_.value_or(Vector{})) {
  if (!need_) return;
  least_unused_ = unused_.least_width();
  narrowest_ = least_unused_.value_or(0);
  for (const NumaLedger::Group& group : ledger.groups()) {
    Vector room = without_negatives(group.allocatable - group.promised);
    for (const Leftover& leftover : leftovers) {
      if (leftover.nodes == group.nodes) room = room + leftover.amounts;
    }
    if (!covers(room, *need_)) continue;
    roomy_ |= group.nodes;
    if (empty() || width_of(group.nodes) < narrowest_) narrowest_ = width_of(group.nodes);
  }
  preferred_ = narrowest_;
  if (narrowest_ <= 1 || ledger.groups().empty()) return;
  Subsets anywhere(ledger, ledger.all(), *need_);
  preferred_ = anywhere.least_width(narrowest_ - 1).value_or(narrowest_);
  is_exact_ = !anywhere.effort.is_spent();
}

bool Hints::contains(Mask nodes) const {
  if (!need_ || !ledger_.allows(nodes)) return false;
  return (nodes & ledger_.unused()) != 0 ? covers(ledger_.allocatable_in(nodes), *need_) : (nodes & roomy_) != 0;
}

// Weighs what was found among the unused nodes against the groups. A `width` of 0 is any.
std::optional<Hint> Hints::best_of(std::optional<Mask> found, Mask holding, int width, bool closest) const {
  const auto rank = [&](Mask nodes) {
    return std::tuple(width_of(nodes), closest ? distance_within(ledger_, nodes) : 0, nodes);
  };
  for (const NumaLedger::Group& group : ledger_.groups()) {
    if ((group.nodes & roomy_) == 0 || (holding & ~group.nodes) != 0) continue;
    if ((width == 0 || width_of(group.nodes) == width) && (!found || rank(group.nodes) < rank(*found)))
      found = group.nodes;
  }
  return found ? std::optional(Hint{*found, prefers(*found)}) : std::nullopt;
}

std::optional<Hint> Hints::around(Mask nodes) {
  if (contains(nodes)) return Hint{nodes, prefers(nodes)};
  std::optional<Mask> found;
  if (least_unused_ && (nodes & ~ledger_.unused()) == 0) {
    Subsets more(ledger_, ledger_.unused() & ~nodes, *need_ - ledger_.allocatable_in(nodes));
    if (const auto width = nodes == 0 ? least_unused_ : more.least_width()) found = more.best(*width);
    if (found) *found |= nodes;
    is_exact_ = is_exact_ && !more.effort.is_spent();
  }
  return best_of(found, nodes, 0, false);
}

// The merge takes one hint for each type, and intersects them. A set is such an intersection when the other unused
// nodes can be dealt among the types, so that each can do without its own.
std::optional<Mask> Hints::best_intersection(bool closest) {
  const Mask pool = ledger_.unused();
  if (types_ * (width_of(pool) - *least_unused_) < width_of(pool) - narrowest_) return std::nullopt;
  const Vector total = ledger_.allocatable_in(pool);
  const Vector spare = total - *need_;
  Vector least = total;
  for (int type = 0; type < types_; ++type) least = least - spare;

  Subsets sets(ledger_, pool, least);
  std::vector<Vector> items;
  const auto found = sets.best(narrowest_, closest, [&](Mask nodes) {
    items.clear();
    for (Mask rest = pool & ~nodes; rest != 0; rest &= rest - 1)
      items.push_back(ledger_.allocatable(std::countr_zero(rest)));
    std::ranges::sort(items, std::greater());
    sets.effort.spend(4 * std::ssize(items));
    std::array<Vector, kMostTypes> bins;
    bins.fill(spare);
    return fit(items, std::span(bins).first(static_cast<std::size_t>(types_)), 0, sets.effort);
  });
  is_exact_ = is_exact_ && !sets.effort.is_spent();
  return found;
}

// Only equal masks merge into a preferred one. Without those, the best is as wide as the narrowest hint.
std::optional<Hint> Hints::merge(bool closest) {
  std::optional<Mask> found;
  if (least_unused_ && narrowest_ != preferred_ && types_ > 1) found = best_intersection(closest);
  if (!found && least_unused_ == narrowest_) found = unused_.best(narrowest_, closest);
  return best_of(found, 0, narrowest_, closest);
}

}  // namespace sublet::numa
