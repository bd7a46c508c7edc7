#include <algorithm>

#include "descheduler/plan/strategies/strategy.h"

namespace sublet::descheduler {
namespace {

using Group = std::vector<PodState*>;

// Pods of one owner with the same images, with those that are being replaced, in the order of each group's first pod.
std::vector<Group> groups_in(StrategyContext& context, const Names& excluded_owner_kinds) {
  using Key = std::tuple<const std::string&, const std::string&, const std::string&, const Names&>;
  std::map<Key, std::size_t> by_key;
  std::unordered_map<const cluster::Template*, std::size_t> by_template;
  std::vector<Group> groups;
  for (PodState& pod : context.cluster_index.pods) {
    const cluster::Template& spec = *pod.pod->spec;
    if (spec.owners.empty() || has_owner_of(*pod.pod, excluded_owner_kinds)) {
      context.spare(pod, "it has no owner, or one of an excluded kind");
      continue;
    }
    if (pod.is_replaced() ? !context.sees(pod.node) : !pod.stays() || !context.may_take(pod)) continue;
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

struct Duplicates {
  Names excluded_owner_kinds;

  void read(Arguments& arguments) {
    arguments.strategy.namespaces = read_name_filter(arguments["namespaces"]);
    excluded_owner_kinds = read_texts(arguments["excludeOwnerKinds"]);
  }

  void run(StrategyContext& context) const {
    std::unordered_map<const cluster::Placement*, std::int64_t> open_nodes;
    const auto feasible_for = [&](const PodState& pod) {
      const auto [entry, is_new] = open_nodes.try_emplace(pod.pod->placement.get());
      if (is_new) {
        const Reach& reach = context.cluster_index.reach(*entry->first);
        entry->second =
            std::ranges::count_if(context.nodes, [&](const NodeState* node) { return reach.open[node->index]; });
      }
      return entry->second;
    };

    std::vector<std::int64_t> held(context.cluster_index.nodes.size());  // Of the group in hand.
    for (Group& group : groups_in(context, excluded_owner_kinds)) {
      const std::int64_t size = std::ssize(group);
      std::erase_if(group, std::mem_fn(&PodState::is_victim));
      for (const PodState* pod : group) ++held[pod->node->index];
      std::ranges::sort(group, goes_before);
      for (PodState* pod : group) {
        std::int64_t& here = held[pod->node->index];
        const std::int64_t feasible = here > 1 ? feasible_for(*pod) : 0;
        const std::int64_t share = feasible > 1 ? (size + feasible - 1) / feasible : here;
        if (here <= share) {
          context.spare(*pod, "its node has no more than its share of its owner's pods");
          continue;
        }
        const auto reason = [&] {
          return fmt::format("{} has {} of its owner's {} pods; over {} nodes the share is {}", pod->pod->node, here,
                             size, feasible, share);
        };
        if (!context.evict(*pod, reason, {[&](const NodeState& node) { return held[node.index] < share; }})) continue;
        --here;
        if (pod->destination != nullptr) ++held[pod->destination->index];
      }
      for (const PodState* pod : group) {
        held[pod->node->index] = 0;
        if (pod->destination != nullptr) held[pod->destination->index] = 0;
      }
    }
  }
};

template void read_strategy<Duplicates>(Arguments);

}  // namespace sublet::descheduler
