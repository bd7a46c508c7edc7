#include "descheduler/plan/pacing.h"

#include <algorithm>

namespace sublet::descheduler {
namespace {

constexpr UnixSeconds kMoveRemembered = 24h / 1s;
constexpr UnixSeconds kReplacementAwaited = 10min / 1s;  // The owner may have been scaled down meanwhile.
constexpr UnixSeconds kEvacuationAwaited = 10min / 1s;
constexpr std::int64_t kMostFailures = 1;

std::size_t hash_of_nodes(const ClusterIndex& cluster_index) {
  std::size_t hash = 0;
  for (const NodeState& state : cluster_index.nodes) {
    if (!state.node->cordoned)
      hash = hash * 31 + std::hash<std::string>()(state.node->name) + state.node->taints.size();
  }
  return hash;
}

std::int64_t pods_in(const Share& share, std::int64_t replicas) {
  const std::int64_t by_default = replicas < 4 ? 1 : replicas <= 10 ? 2 : replicas / 10;
  return std::max<std::int64_t>(share.percent ? replicas * *share.percent / 100 : share.count.value_or(by_default), 1);
}

template <class Map>
auto value_at(const Map& map, const typename Map::key_type& key) {
  const auto found = map.find(key);
  return found != map.end() ? found->second : typename Map::mapped_type{};
}

}  // namespace

void Memory::note(const std::vector<Victim>& victims, UnixSeconds now) {
  decltype(moves) made;
  for (const Victim& victim : victims) {
    if (victim.owner.empty()) continue;
    if (victim.pod->status->is_ready) {
      Awaited& wait = awaited[victim.owner];
      wait = {now, std::max(wait.ready, victim.ready)};
    }
    if (!victim.on_node) continue;
    const std::array key{victim.owner, victim.pod->node, victim.strategy->name};
    const auto last = moves.find(key);
    const bool has_failed = last != moves.end() && *victim.on_node >= last->second.on_node;
    made[key] = {now, *victim.on_node, has_failed ? last->second.failures + 1 : 0};
  }
  made.merge(moves);
  moves = std::move(made);
}

Memory refreshed(Memory memory, const ClusterIndex& cluster_index) {
  const UnixSeconds now = cluster_index.snapshot.now;
  if (const std::size_t nodes = hash_of_nodes(cluster_index); std::exchange(memory.nodes, nodes) != nodes)
    memory.moves.clear();
  std::erase_if(memory.moves, [&](const auto& entry) { return now - entry.second.at >= kMoveRemembered; });
  std::erase_if(memory.evacuating, [&](const auto& entry) { return now - entry.second >= kEvacuationAwaited; });
  std::erase_if(memory.awaited, [&](const auto& entry) {
    const OwnerState* owner = cluster_index.owner(entry.first);
    return now - entry.second.since >= kReplacementAwaited || (owner != nullptr && owner->ready >= entry.second.ready);
  });
  return memory;
}

std::int64_t siblings_on_node(const PodState& pod) {
  return std::ranges::count_if(pod.node->pods, [&](const PodState* other) {
    return other->owner() == pod.owner() && other->pod->status->is_active && !other->pod->is_terminating;
  });
}

std::optional<std::string> futility(const Memory& memory, const PodState& pod, const Strategy& strategy) {
  if (memory.moves.empty() || pod.owner() == nullptr) return std::nullopt;
  const Memory::Move move = value_at(memory.moves, {pod.owner()->id, pod.pod->node, strategy.name});
  if (move.failures < kMostFailures || siblings_on_node(pod) < move.on_node) return std::nullopt;
  return fmt::format("its owner's pods have come back to {} twice after being moved", pod.pod->node);
}

Departures::Departures(const ClusterIndex& cluster_index, const Memory& memory) : memory_(memory) {
  for (const PodState& pod : cluster_index.pods) {
    if (pod.pod->was_evicted) add_leaving(pod);
  }
}

void Departures::add_leaving(const PodState& pod) {
  if (!pod.pod->status->is_active) return;
  ++leaving_;
  ++by_node_[pod.pod->node];
  ++by_namespace_[pod.pod->space];
  ++by_owner_[pod.owner()].leaving;
}

void Departures::add(const PodState& victim) {
  add_leaving(victim);
  if (victim.pod->status->is_ready) ++by_owner_[victim.owner()].ready_victims;
}

std::optional<std::string> Departures::objection(const PodState& pod, const Pace& pace) const {
  if (!pod.pod->status->is_active) return std::nullopt;
  if (pace.leaving && leaving_ >= *pace.leaving) return fmt::format("pods already leaving: {}", leaving_);
  if (pace.leaving_per_node && value_at(by_node_, pod.pod->node) >= *pace.leaving_per_node) {
    return fmt::format("pods already leaving its node: {}", value_at(by_node_, pod.pod->node));
  }
  if (pace.leaving_per_namespace && value_at(by_namespace_, pod.pod->space) >= *pace.leaving_per_namespace) {
    return fmt::format("pods already leaving in its namespace: {}", value_at(by_namespace_, pod.pod->space));
  }
  return pod.owner() != nullptr ? owner_objection(pod, pace) : std::nullopt;
}

std::optional<std::string> Departures::owner_objection(const PodState& pod, const Pace& pace) const {
  const OwnerState& owner = *pod.owner();
  const Counts counts = value_at(by_owner_, &owner);
  for (const auto& share : {pace.leaving_per_owner, pace.unavailable_per_owner}) {
    if (pace.spares_small_owners &&
        (owner.replicas == 1 || (share && pods_in(*share, owner.replicas) >= owner.replicas))) {
      return fmt::format("its owner has too few replicas to lose one: {}", owner.replicas);
    }
  }
  if (pace.leaving_per_owner && counts.leaving >= pods_in(*pace.leaving_per_owner, owner.replicas)) {
    return fmt::format("pods of its owner already leaving: {}", counts.leaving);
  }
  if (!pace.unavailable_per_owner || !pod.pod->status->is_ready) return std::nullopt;
  // A pod that is going and its replacement that is not Ready are one gap, not two.
  const std::int64_t gaps = std::max({owner.replicas - owner.ready, owner.terminating,
                                      value_at(memory_.awaited, owner.id).ready - owner.ready}) +
                            counts.ready_victims;
  if (gaps < pods_in(*pace.unavailable_per_owner, owner.replicas)) return std::nullopt;
  return fmt::format("pods of its owner that are leaving or not yet Ready: {}", gaps);
}

}  // namespace sublet::descheduler
