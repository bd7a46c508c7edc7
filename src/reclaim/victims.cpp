#include "reclaim/victims.h"

#include <algorithm>
#include <tuple>

namespace sublet::reclaim {
namespace {

Bytes size_of(const Pod* pod) { return *pod->usage.memory; }

std::tuple<bool, bool, bool, std::int32_t> rank_of(const Pod* pod) {
  return {pod->ending != Ending::terminating && !pod->deleting, pod->eviction != EvictionRequest::unanswered,
          pod->eviction == EvictionRequest::refused, pod->priority};
}

// A large pod taken late can make smaller ones, taken for their low priority, unnecessary.
void spare_the_unneeded(std::vector<const Pod*>& victims, Bytes surplus) {
  for (std::size_t index = victims.size(); index-- > 0;) {
    if (size_of(victims[index]) > surplus) continue;
    surplus -= size_of(victims[index]);
    victims.erase(victims.begin() + static_cast<std::ptrdiff_t>(index));
  }
}

}  // namespace

std::vector<const Pod*> choose_victims(std::vector<const Pod*> candidates, Bytes gap, Bytes negligible) {
  std::erase_if(candidates, [](const Pod* pod) { return size_of(pod) <= Bytes{}; });
  std::ranges::sort(candidates, [](const Pod* a, const Pod* b) {
    return std::forward_as_tuple(rank_of(a), size_of(b), a->name) <
           std::forward_as_tuple(rank_of(b), size_of(a), b->name);
  });
  Bytes remaining;
  for (const Pod* pod : candidates) remaining += size_of(pod);

  std::vector<const Pod*> victims;
  for (auto next = candidates.begin(); next != candidates.end() && gap > Bytes{} && remaining >= negligible; ++next) {
    const Pod* victim = *next;
    for (auto other = next; other != candidates.end() && rank_of(*other) == rank_of(*next); ++other) {
      if (size_of(*other) < gap) break;
      if (size_of(*other) < size_of(victim)) victim = *other;
    }
    victims.push_back(victim);
    gap -= size_of(victim);
    remaining -= size_of(victim);
  }
  spare_the_unneeded(victims, Bytes{} - gap);
  return victims;
}

}  // namespace sublet::reclaim
