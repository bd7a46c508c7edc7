#include <algorithm>
#include <utility>

#include "reclaim/strategies.h"

namespace sublet::reclaim {
namespace {

// Each change is a write to the API server, from every node.
constexpr BasisPoints kChangeThatCounts = 5_pct;  // Of capacity.
constexpr Duration kRiseAfter = 1min;

template <class Quantity>
struct Figures {
  std::optional<Quantity> offered;
  std::optional<Quantity> lendable;
  Quantity borrowed;
  Quantity capacity;
};

template <class Quantity>
std::optional<Quantity> follow(OfferState<Quantity>& state, const Figures<Quantity>& figures,
                               const LendingPolicy& margins, Instant now) {
  std::optional<Quantity>& offer = state.offer;
  if (!offer) offer = figures.offered;
  if (offer) offer = std::max(*offer, figures.borrowed);
  if (!figures.lendable) return offer;

  const Quantity wanted = std::max(*figures.lendable, figures.borrowed);
  const Quantity step = share_of(figures.capacity, kChangeThatCounts);
  const bool new_margins = std::exchange(state.basis, margins) != margins;
  if (!offer || wanted == figures.borrowed || wanted < *offer - step || (new_margins && wanted > *offer + step)) {
    offer = wanted;
  }
  // From nothing to spare, any rise is worth a write.
  if (wanted <= *offer + (*offer == figures.borrowed ? Quantity{} : step)) {
    state.more_since.reset();
    return offer;
  }
  state.least_since = state.more_since ? std::min(state.least_since, wanted) : wanted;
  state.more_since = state.more_since.value_or(now);
  if (now - *state.more_since >= kRiseAfter) {
    offer = std::max(state.least_since, figures.borrowed);
    state.more_since.reset();
  }
  return offer;
}

}  // namespace

Resources decide_offer(const Snapshot& snapshot, const std::optional<Policy>& policy, const Plan& plan,
                       Carryover& carryover) {
  const Node& node = snapshot.node;
  if (!node.kubelet) return {};
  const Resources& offered = node.kubelet->offered;
  const Resources borrowed = snapshot.borrowed();
  if (!policy || policy->drain) {
    carryover.cpu_offer = {};
    carryover.memory_offer = {};
    const bool still_needed = offered != Resources{} && std::ranges::any_of(snapshot.pods, &Pod::borrows);
    return still_needed ? borrowed : Resources{};
  }

  Figures<Millicores> cpu{offered.cpu, std::nullopt, *borrowed.cpu, node.cpu_capacity};
  Figures<Bytes> memory{offered.memory, std::nullopt, *borrowed.memory,
                        std::ranges::min(node.memory, {}, &MemoryBound::capacity).capacity};
  if (node.cpu_used) cpu.lendable = plan.lendable.cpu;
  if (std::ranges::all_of(node.memory, [](const MemoryBound& bound) { return bound.used.has_value(); })) {
    memory.lendable = 1_MiB * (plan.lendable.memory.count / (1_MiB).count);
  }
  // A node that is evicting has nothing to spare, or a victim's replacement would come straight back.
  if (!plan.evictions.empty() || std::ranges::any_of(snapshot.pods, [](const Pod& pod) {
        return pod.eviction == EvictionRequest::sent || pod.eviction == EvictionRequest::accepted;
      })) {
    cpu.lendable = Millicores{};
    memory.lendable = Bytes{};
  }
  return {follow(carryover.cpu_offer, cpu, policy->lending, snapshot.now),
          follow(carryover.memory_offer, memory, policy->lending, snapshot.now)};
}

}  // namespace sublet::reclaim
