#include <algorithm>

#include "descheduler/plan/strategies/strategies.h"

namespace sublet::deschedule {
namespace {

using Group = std::vector<PodState*>;

// Pods of one owner with the same images, with those that are being replaced, in the order of each group's first pod.
std::vector<Group> groups_in(Turn& turn, const Duplicates& arguments) {
  using Key = std::tuple<const std::string&, const std::string&, const std::string&, const Names&>;
  std::map<Key, std::size_t> by_key;
  std::unordered_map<const cluster::Template*, std::size_t> by_template;
  std::vector<Group> groups;
  for (PodState& pod : turn.world.pods) {
    const cluster::Template& spec = *pod.pod->spec;
    if (spec.owners.empty() || has_owner_of(*pod.pod, arguments.excluded_owner_kinds)) {
      turn.spare(pod, "it has no owner, or one of an excluded kind");
      continue;
    }
    if (pod.is_replaced() ? !turn.sees(pod.node) : !pod.stays() || !turn.may_take(pod)) continue;
    const auto [entry, is_new] = by_template.try_emplace(&spec);
    if (is_new) {
      const Key key{spec.space, spec.owners.front().kind, spec.owners.front().name, spec.images};
      entry->second = by_key.try_emplace(key, groups.size()).first->second;
      if (entry->second == groups.size()) groups.emplace_back();
    }
    groups[entry->second].push_back(&pod);
  }
  return groups;
}

}  // namespace

void run(const Duplicates& arguments, Turn& turn) {
  std::unordered_map<const cluster::Placement*, std::int64_t> open_nodes;
  const auto feasible_for = [&](const PodState& pod) {
    const auto [entry, is_new] = open_nodes.try_emplace(pod.pod->placement.get());
    if (is_new) {
      const Reach& reach = turn.world.reach(*entry->first);
      entry->second = std::ranges::count_if(turn.nodes, [&](const NodeState* node) { return reach.open[node->index]; });
    }
    return entry->second;
  };

  std::vector<std::int64_t> held(turn.world.nodes.size());  // Of the group in hand.
  for (Group& group : groups_in(turn, arguments)) {
    const std::int64_t size = std::ssize(group);
    std::erase_if(group, std::mem_fn(&PodState::is_victim));
    for (const PodState* pod : group) ++held[pod->node->index];
    std::ranges::sort(group, goes_before);
    for (PodState* pod : group) {
      std::int64_t& here = held[pod->node->index];
      const std::int64_t feasible = here > 1 ? feasible_for(*pod) : 0;
      const std::int64_t share = feasible > 1 ? (size + feasible - 1) / feasible : here;
      if (here <= share) {
        turn.spare(*pod, "its node holds no more than its share of its owner's pods");
        continue;
      }
      const auto reason = [&] {
        return fmt::format("{} holds {} of its owner's {} pods; over {} nodes the share is {}", pod->pod->node, here,
                           size, feasible, share);
      };
      if (!turn.evict(*pod, reason, {[&](const NodeState& node) { return held[node.index] < share; }})) continue;
      --here;
      if (pod->destination != nullptr) ++held[pod->destination->index];
    }
    for (const PodState* pod : group) {
      held[pod->node->index] = 0;
      if (pod->destination != nullptr) held[pod->destination->index] = 0;
    }
  }
}

}  // namespace sublet::deschedule
