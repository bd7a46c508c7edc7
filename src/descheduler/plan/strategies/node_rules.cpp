// The strategies that hold a pod against its node: RemovePodsViolatingNodeTaints and RemovePodsViolatingNodeAffinity.

#include <algorithm>

#include "descheduler/plan/scheduling.h"
#include "descheduler/plan/strategies/strategies.h"

namespace sublet::descheduler {
namespace {

std::string spelling_of(const cluster::Taint& taint) {
  return taint.value.empty() ? taint.key : taint.key + '=' + taint.value;
}

bool counts(const cluster::Taint& taint, const NodeTaints& arguments) {
  if (taint.effect != "NoSchedule" && (taint.effect != "PreferNoSchedule" || !arguments.with_prefer_no_schedule)) {
    return false;
  }
  const auto is_in = [&](const Names& list) {
    return std::ranges::count(list, taint.key) + std::ranges::count(list, spelling_of(taint)) > 0;
  };
  return arguments.taints.include.empty() ? !is_in(arguments.taints.exclude) : is_in(arguments.taints.include);
}

void enforce_required(StrategyContext& context) {
  const auto is_astray = [&](const PodState& pod) {
    if (!pod.pod->placement->required) return context.spare(pod, "it has no required node affinity");
    return (pod.stays() && !selects(*pod.pod->placement, *pod.node->node)) ||
           context.spare(pod, "its node meets its required affinity");
  };
  for (PodState* pod : suspects(context, is_astray)) {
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
      scores.of_node[node->index] = preference(*entry->first, *node->node);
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
  for (PodState* pod : suspects(context, could_do_better)) {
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

void run(const NodeTaints& arguments, StrategyContext& context) {
  std::vector<std::vector<const cluster::Taint*>> taints(context.cluster_index.nodes.size());
  for (const NodeState* node : context.nodes) {
    for (const cluster::Taint& taint : node->node->taints) {
      if (counts(taint, arguments)) taints[node->index].push_back(&taint);
    }
  }
  const auto offending = [&](const PodState& pod) -> const cluster::Taint* {
    for (const cluster::Taint* taint : taints[pod.node->index]) {
      if (!tolerates(*pod.pod->placement, *taint)) return taint;
    }
    return nullptr;
  };
  const auto is_unwelcome = [&](const PodState& pod) {
    return (offending(pod) != nullptr && pod.stays()) || context.spare(pod, "it breaks no taint that counts");
  };
  for (PodState* pod : suspects(context, is_unwelcome)) {
    const cluster::Taint& taint = *offending(*pod);
    context.evict(*pod, [&] {
      return fmt::format("it does not tolerate the taint {}:{} of {}", spelling_of(taint), taint.effect,
                         pod->pod->node);
    });
  }
}

void run(const NodeAffinity& arguments, StrategyContext& context) {
  for (const NodeAffinity::Kind kind : arguments.kinds) {
    kind == NodeAffinity::Kind::required ? enforce_required(context) : enforce_preferred(context);
  }
}

}  // namespace sublet::descheduler
