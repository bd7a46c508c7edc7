#pragma once

#include <span>

#include "numa/subsets.h"

namespace sublet::numa {

struct Hint {
  Mask nodes = 0;  // None for no opinion.
  bool is_preferred = false;

  friend bool operator==(const Hint&, const Hint&) = default;
};

// What a pod's init containers leave to its later ones, on exactly these nodes.
struct Leftover {
  Mask nodes = 0;
  Vector amounts{};
};

// All the masks on offer for one request, unlisted: they are the groups that have room, and the sets of unused nodes
// that are large enough. The ledger must not change while it lives.
class Hints {
 public:
  Hints(const NumaLedger& ledger, const Sizes& request, std::span<const Leftover> leftovers = {});

  [[nodiscard]] bool empty() const { return narrowest_ == 0; }
  [[nodiscard]] bool contains(Mask nodes) const;
  // It is as narrow as the request could be on an empty machine.
  [[nodiscard]] bool prefers(Mask nodes) const { return width_of(nodes) == preferred_; }
  [[nodiscard]] int narrowest() const { return narrowest_; }
  // False once a search has reached its bound.
  [[nodiscard]] bool is_exact() const { return is_exact_ && !unused_.effort.is_spent(); }

  // The narrowest that holds `nodes`, and then the lowest.
  std::optional<Hint> around(Mask nodes);
  // What the topology manager makes of them. There must be some.
  std::optional<Hint> merge(bool closest);

 private:
  [[nodiscard]] std::optional<Hint> best_of(std::optional<Mask> found, Mask holding, int width, bool closest) const;
  std::optional<Mask> best_intersection(bool closest);

  const NumaLedger& ledger_;
  std::optional<Vector> need_;
  int types_;
  Mask roomy_ = 0;  // The nodes of the groups that have room.
  Subsets unused_;
  std::optional<int> least_unused_;
  int narrowest_ = 0;
  int preferred_ = 0;
  bool is_exact_ = true;
};

}  // namespace sublet::numa
