#include "numa/manager.h"

#include <algorithm>

#include "base/text.h"

namespace sublet::numa {
namespace {

using Role = Claim::Role;

constexpr std::size_t kMostContainers = 100;  // Each is weighed against all before it.

std::unexpected<Refusal> refuse(Refusal::Kind kind, std::string reason = "") {
  return std::unexpected(Refusal{kind, std::move(reason)});
}

// The most that the pod holds at once. As for the kubelet, a type that no app container asks for is left out.
Sizes demand_of(const Claim& claim) {
  Sizes demand;
  for (const Claim::Part& part : claim.parts) {
    for (const auto& [type, size] : part.sizes) {
      if (part.role == Role::app && std::ranges::count(demand, type, &Sizes::value_type::first) == 0)
        demand.emplace_back(type, Bytes{});
    }
  }
  for (auto& [type, peak] : demand) {
    Bytes running;
    for (const Claim::Part& part : claim.parts) {
      if (part.is_over) continue;
      peak = std::max(peak, running + size_of(part.sizes, type));
      if (part.role != Role::init) running += size_of(part.sizes, type);
    }
  }
  return demand;
}

bool is_of_init(const Share& share, const Claim& claim) {
  const auto part = std::ranges::find(claim.parts, share.container, &Claim::Part::container);
  return part != claim.parts.end() && part->role == Role::init;
}

}  // namespace

Manager::Manager(const Machine& machine, const Settings& settings)
    : settings_(settings), ledger_(machine, settings.reserved) {}

void Manager::book(const Share& share, int sign) {
  const Vector amounts = ledger_.vector_of(share.sizes).value_or(Vector{});
  ledger_.charge(share.nodes, sign > 0 ? amounts : Vector{} - amounts, sign);
}

std::vector<PodName> Manager::start(Placements saved) {
  std::vector<PodName> lost;
  if (settings_.binding == Binding::none) return lost;
  placements_ = std::move(saved);
  for (auto each = placements_.begin(); each != placements_.end();) {
    const std::vector<Share>& shares = each->second.shares;
    auto share = shares.begin();
    for (; share != shares.end() && ledger_.allows(share->nodes) && ledger_.vector_of(share->sizes); ++share)
      book(*share, 1);
    if (share == shares.end()) {
      ++each;
      continue;
    }
    std::for_each(shares.begin(), share, [&](const Share& booked) { book(booked, -1); });
    lost.push_back(each->second.pod);
    each = placements_.erase(each);
  }
  return lost;
}

void Manager::remove(const std::string& uid, std::string_view container) {
  const auto found = placements_.find(uid);
  if (found == placements_.end()) return;
  std::vector<Share>& shares = found->second.shares;
  const auto share = std::ranges::find(shares, container, &Share::container);
  if (share == shares.end()) return;
  book(*share, -1);
  shares.erase(share);
}

void Manager::remove(const std::string& uid) {
  const auto found = placements_.find(uid);
  if (found == placements_.end()) return;
  for (const Share& share : found->second.shares) book(share, -1);
  placements_.erase(found);
}

// Init shares shrink by what later containers take over, so what they still hold is what can be reused.
Hints Manager::hints_within(const Placement& placement, const Claim& claim, const Claim::Part& part) const {
  std::vector<Leftover> leftovers;
  for (const Share& share : placement.shares) {
    if (is_of_init(share, claim)) leftovers.push_back({share.nodes, *ledger_.vector_of(share.sizes)});
  }
  return {ledger_, part.sizes, leftovers};
}

// The topology manager's half. To it, no hints at all mean no preference.
Manager::Outcome Manager::align(Hints& hints) const {
  if (settings_.topology == Topology::none) return Hint{};
  const bool is_single = settings_.topology == Topology::single_node;
  if (hints.empty()) return Hint{is_single ? 0 : ledger_.all(), true};
  if (is_single && hints.narrowest() > 1) return refuse(Refusal::Kind::affinity);
  const std::optional<Hint> merged = hints.merge(settings_.prefers_closest && !is_single);
  if (!merged) return refuse(Refusal::Kind::effort);
  if (!merged->is_preferred && settings_.topology != Topology::best_effort) return refuse(Refusal::Kind::affinity);
  return *merged;
}

// The memory manager's half.
Manager::Outcome Manager::settle(Hint hint, Hints& hints, const Sizes& sizes) const {
  const std::optional<Vector> need = ledger_.vector_of(sizes);
  if (hint.nodes == 0 || !need || !covers(ledger_.free_in(hint.nodes), *need)) {
    const std::optional<Hint> wider = hints.around(hint.nodes);
    if (!wider || (hint.is_preferred && !wider->is_preferred)) {
      const bool had_choice = !hints.empty() && hint.nodes != 0;
      return refuse(Refusal::Kind::allocation,
                    had_choice ? fmt::format("the pod's own {} cannot take it", name_nodes(hint.nodes)) : "");
    }
    hint = *wider;
  }
  if (!ledger_.allows(hint.nodes)) return refuse(Refusal::Kind::allocation);
  return hint;
}

void Manager::allocate(const Claim& claim, const Claim::Part& part, Mask nodes, Placement& placement) {
  Sizes excess = placement.shares.empty() ? Sizes{} : part.sizes;
  for (Share& earlier : placement.shares) {
    if (earlier.nodes != nodes || !is_of_init(earlier, claim)) continue;
    book(earlier, -1);
    for (auto& [type, wanted] : excess) {
      const auto held = std::ranges::find(earlier.sizes, type, &Sizes::value_type::first);
      const Bytes taken = held != earlier.sizes.end() ? std::min(held->second, wanted) : Bytes{};
      if (taken > Bytes{}) held->second -= taken;
      wanted -= taken;
    }
    book(earlier, 1);
  }
  book(placement.shares.emplace_back(Share{part.container, nodes, part.sizes}), 1);
}

std::optional<Refusal> Manager::allocate_all(const Claim& claim, Placement& placement) {
  if (claim.parts.size() > kMostContainers)
    return Refusal{Refusal::Kind::effort, fmt::format("it has more than the limit of {} containers", kMostContainers)};
  std::optional<Hint> of_pod;
  if (settings_.has_pod_scope && settings_.topology != Topology::none) {
    if (placement.shares.empty()) {
      const Sizes demand = demand_of(claim);
      Hints hints(ledger_, demand);
      const Outcome aligned = align(hints);
      if (!aligned) return explain(aligned.error(), "the pod", demand, hints);
      placement.is_exact = hints.is_exact();
      of_pod = *aligned;
    } else {
      of_pod = {placement.shares.front().nodes, settings_.topology != Topology::best_effort};
    }
  }
  for (const Claim::Part& part : claim.parts) {
    if (part.is_over || std::ranges::count(placement.shares, part.container, &Share::container) > 0) continue;
    Hints hints = hints_within(placement, claim, part);
    Outcome outcome = of_pod ? *of_pod : align(hints);
    if (outcome) outcome = settle(*outcome, hints, part.sizes);
    if (!hints.is_exact() && !placement.is_exact) outcome = refuse(Refusal::Kind::effort);  // Once is enough for a pod.
    if (!outcome) return explain(outcome.error(), "container " + quote(part.container), part.sizes, hints);
    placement.is_exact = placement.is_exact && hints.is_exact();
    allocate(claim, part, outcome->nodes, placement);
  }
  return std::nullopt;
}

void Manager::unpin(const std::string& uid, std::string reason) {
  Placement& placement = placements_.at(uid);
  for (const Share& share : placement.shares) book(share, -1);
  placement = {
      .pod = placement.pod, .is_settled = true, .refusal = Refusal{Refusal::Kind::allocation, std::move(reason)}};
}

void Manager::follow_resize(const Claim& claim) {
  const auto found = placements_.find(claim.uid);
  if (found == placements_.end()) return;
  for (Share& share : found->second.shares) {
    const auto part = std::ranges::find(claim.parts, share.container, &Claim::Part::container);
    if (part == claim.parts.end() || part->role == Role::init || part->sizes == share.sizes) continue;
    const std::optional<Vector> wanted = ledger_.vector_of(part->sizes);
    if (!wanted || !covers(ledger_.free_in(share.nodes), *wanted - *ledger_.vector_of(share.sizes))) {
      return unpin(claim.uid, fmt::format("container {} has been resized to {}, for which it has no room on {}",
                                          quote(part->container), name_sizes(part->sizes), name_nodes(share.nodes)));
    }
    book(share, -1);
    share.sizes = part->sizes;
    book(share, 1);
  }
}

const Placement& Manager::admit(const Claim& claim) {
  static const Placement kUnpinned;
  if (settings_.binding == Binding::none) return kUnpinned;
  Placement& placement = placements_[claim.uid];
  placement.pod = claim.pod;
  if (placement.is_settled) return placement;
  placement.is_settled = claim.is_whole;
  std::vector<Share> before = placement.shares;
  placement.refusal = allocate_all(claim, placement);
  if (!placement.refusal) return placement;
  for (const Share& share : placement.shares) book(share, -1);
  placement.shares = std::move(before);
  for (const Share& share : placement.shares) book(share, 1);
  return placement;
}

Refusal Manager::explain(Refusal refusal, std::string_view subject, const Sizes& sizes, const Hints& hints) const {
  const std::optional<Vector> need = ledger_.vector_of(sizes);
  Subsets anywhere(ledger_, need ? ledger_.all() : 0, need.value_or(Vector{}));
  const std::optional<int> least = anywhere.least_width();
  if (least) refusal.wanted = anywhere.best(*least).value_or(0);

  std::string why = std::move(refusal.reason);
  if (!hints.is_exact() || anywhere.effort.is_spent()) {
    refusal.kind = Refusal::Kind::effort;
    why = fmt::format("the search for nodes stopped at its bound of {} steps", Effort::kMostSteps);
  } else if (!least) {
    why = "the whole machine has only " + name_sizes(ledger_.sizes_of(ledger_.allocatable_in(ledger_.all())));
  } else if (settings_.topology == Topology::single_node && *least > 1) {
    why = "no one node is that large, and the policy is single-numa-node";
    refusal.wanted = 0;
  } else if (hints.empty()) {
    why = "no group in use has room for it, and the unused nodes together are too small";
  } else if (why.empty()) {
    why = fmt::format("that takes {} of an empty machine and {} now, which the policy {} refuses",
                      counted(*least, "node"), hints.narrowest(), kTopologyNames[static_cast<int>(settings_.topology)]);
  }
  refusal.reason = fmt::format("{} needs {}: {}", subject, name_sizes(sizes), why);
  return refusal;
}

}  // namespace sublet::numa
