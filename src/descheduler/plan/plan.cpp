#include "descheduler/plan/plan.h"

#include <algorithm>

#include "base/text.h"
#include "descheduler/plan/strategy_context.h"

namespace sublet::descheduler {
namespace {

NodeChange::Shares shares_of(const NodeState& node) {
  NodeChange::Shares shares;
  for (const std::size_t resource : {kCpu, kMemory, kPods}) {
    shares[resource] = ratio(node.load[resource] + node.arriving[resource], node.allocatable[resource]);
  }
  return shares;
}

Result<ActiveProfile> activate(const Profile& profile, Cycle& cycle) {
  ASSIGN_OR_RETURN(const auto filter, Filter::create(profile.protections, cycle.input.snapshot, cycle.budgets));
  ActiveProfile active{profile, filter};
  for (NodeState& node : cycle.cluster_index.nodes) {
    const Labels& labels = node.node->labels;
    active.sees.push_back(cycle.input.policy.nodes.matches(labels) && profile.nodes.matches(labels));
    active.destinations.push_back(profile.protections.destinations.matches(labels));
    if (active.sees.back()) active.nodes.push_back(&node);
  }
  return active;
}

void explain_protections(const ActiveProfile& active, Cycle& cycle) {
  const PodState& pod = *cycle.explained;
  const auto add = [&](std::string_view reason) { cycle.add_finding(active.profile, "", std::string(reason)); };
  if (pod.node == nullptr) {
    add(pod.pod->node.empty() ? "it is on no node" : "its node is not Ready, or not known");
  } else if (!active.sees[pod.node->index]) {
    add("its node is outside the nodeSelector");
  }
  if (pod.is_victim) add("it is already being evicted in the background");
  std::vector<std::string_view> reasons;
  active.filter.protects(pod, &reasons);
  std::ranges::for_each(reasons, add);
}

// Their evictions were accepted and are under way, so they count against the limits.
void count_evacuations(Cycle& cycle) {
  for (PodState& pod : cycle.cluster_index.pods) {
    const cluster::Annotations& annotations = pod.pod->spec->annotations;
    if (annotations.request_evict_only && pod.node != nullptr && pod.stays() &&
        (annotations.eviction_in_progress || cycle.plan.memory.evacuating.contains(pod.pod->uid))) {
      cycle.remove(pod, nullptr);
    }
  }
}

void run_strategies(const std::vector<ActiveProfile>& profiles, Cycle& cycle) {
  for (const std::string_view point : {kDeschedule, kBalance}) {
    for (const ActiveProfile& active : profiles) {
      for (const Strategy& strategy : active.profile.strategies) {
        if (strategy.point != point) continue;
        StrategyContext context(cycle, active, strategy);
        strategy.run(context);
        context.finish();
        if (cycle.input.after_strategy) cycle.input.after_strategy(active.profile, strategy);
      }
    }
  }
}

}  // namespace

Result<CyclePlan> plan_cycle(const CycleInput& input) {
  Cycle cycle(input);
  CyclePlan& plan = cycle.plan;
  if (input.explain && cycle.explained == nullptr) return fail("there is no pod {}", quote(to_string(*input.explain)));
  std::vector<const NodeState*> in_scope;
  for (const NodeState& node : cycle.cluster_index.nodes) {
    if (!input.policy.nodes.matches(node.node->labels)) continue;
    in_scope.push_back(&node);
    plan.nodes.push_back({node.node, shares_of(node)});
  }
  if (input.policy.evicts_in_background) count_evacuations(cycle);

  std::vector<ActiveProfile> profiles;
  for (const Profile& profile : input.policy.profiles) {
    ASSIGN_OR_RETURN(auto active, activate(profile, cycle));
    if (cycle.explained != nullptr) explain_protections(active, cycle);
    if (active.nodes.size() >= 2) {
      profiles.push_back(std::move(active));
      continue;
    }
    constexpr std::string_view kTooFew = "fewer than 2 Ready nodes are in scope, so no pod has anywhere to go";
    plan.notes.push_back(fmt::format("profile {}: {}", profile.name, kTooFew));
    if (cycle.explained != nullptr) cycle.add_finding(profile, "", std::string(kTooFew));
  }
  run_strategies(profiles, cycle);

  for (std::size_t at = 0; at < in_scope.size(); ++at) plan.nodes[at].after = shares_of(*in_scope[at]);
  for (auto& [pod, kept] : cycle.kept) plan.kept.push_back(std::move(kept));
  std::ranges::sort(plan.kept, {}, [](const Kept& kept) { return std::tie(kept.pod->space, kept.pod->name); });
  return std::move(plan);
}

}  // namespace sublet::descheduler
