#include <algorithm>

#include "descheduler/plan/strategies/strategy.h"

namespace sublet::descheduler {
namespace {

void enforce_required(StrategyContext& context) {
  const auto is_misplaced = [&](const PodState& pod) {
    if (!pod.pod->placement->required) return context.spare(pod, "it has no required node affinity");
    return (pod.stays() && !selects(*pod.pod->placement, pod.node->node->name, pod.node->node->labels)) ||
           context.spare(pod, "its node meets its required affinity");
  };
  for (PodState* pod : context.candidates_if(is_misplaced)) {
    context.evict(
        *pod, [&] { return fmt::format("{} no longer meets its node selector or required affinity", pod->pod->node); },
        {.is_binding = true});
  }
}

void enforce_preferred(StrategyContext& context) {
  struct Scores {
    std::vector<std::int64_t> of_node;
    std::int64_t best = 0;
  };
  std::unordered_map<const cluster::Placement*, Scores> known;
  const auto scores_for = [&](const PodState& pod) -> const Scores& {
    const auto [entry, is_new] = known.try_emplace(pod.pod->placement.get());
    Scores& scores = entry->second;
    if (!is_new) return scores;
    scores.of_node.resize(context.cluster_index.nodes.size());
    for (const NodeState* node : context.nodes) {
      scores.of_node[node->index] = preference(*entry->first, node->node->name, node->node->labels);
      scores.best = std::max(scores.best, scores.of_node[node->index]);
    }
    return scores;
  };
  const auto could_do_better = [&](const PodState& pod) {
    if (pod.pod->placement->preferred.empty()) return context.spare(pod, "it has no preferred node affinity");
    const Scores& scores = scores_for(pod);
    return (pod.stays() && scores.best > scores.of_node[pod.node->index]) ||
           context.spare(pod, "no node suits its preferred affinity better");
  };
  for (PodState* pod : context.candidates_if(could_do_better)) {
    const std::vector<std::int64_t>& scores = scores_for(*pod).of_node;
    const std::int64_t present = scores[pod->node->index];
    context.evict(*pod,
                  [&] {
                    return fmt::format("its preferred affinity gives {} a weight of {}, and another node more",
                                       pod->pod->node, present);
                  },
                  {[&](const NodeState& node) { return scores[node.index] > present; }, true});
  }
}

}  // namespace

struct NodeAffinity {
  static constexpr std::string_view kHard = "requiredDuringSchedulingIgnoredDuringExecution";

  Names kinds;

  void read(Arguments& arguments) {
    arguments.read_scope();
    const Field list = arguments["nodeAffinityType"];
    if (list.items().empty()) list.fault(fmt::format("missing; add it, for example as [{}]", kHard));
    kinds = read_choices(list, {kHard, "preferredDuringSchedulingIgnoredDuringExecution"});
  }

  void run(StrategyContext& context) const {
    for (const std::string& kind : kinds) kind == kHard ? enforce_required(context) : enforce_preferred(context);
  }
};

template void read_strategy<NodeAffinity>(Arguments);

}  // namespace sublet::descheduler
