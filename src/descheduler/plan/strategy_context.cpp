#include "descheduler/plan/strategy_context.h"

#include <algorithm>

namespace sublet::descheduler {
namespace {

constexpr Check kChecks[] = {Check::namespace_labels, Check::cycle_limit, Check::node_limit,
                             Check::namespace_limit,  Check::futility,    Check::pace,
                             Check::node_fit,         Check::budget,      Check::refusal};

std::optional<std::string> if_reached(const Limit& limit, std::string_view name, std::int64_t count) {
  return limit && count >= *limit ? std::optional(fmt::format("{} is {}", name, *limit)) : std::nullopt;
}

}  // namespace

std::string_view to_string(Check check) {
  constexpr std::string_view kNames[] = {"namespaceLabelSelector",
                                         "totalLimit",
                                         "nodeLimit",
                                         "namespaceLimit",
                                         "futile",
                                         "pace",
                                         "nodeFit",
                                         "changed",
                                         "budget",
                                         "refused"};
  return kNames[static_cast<int>(check)];
}

Cycle::Cycle(const CycleInput& given)
    : input(given),
      cluster_index(given.snapshot),
      plan{.memory = refreshed(given.memory, cluster_index)},
      budgets(given.snapshot),
      destinations(cluster_index),
      departures(cluster_index, plan.memory),
      explained(given.explain ? cluster_index.find(*given.explain) : nullptr) {
  plan.memory.counts_in_a_row.clear();
}

void Cycle::remove(PodState& pod, NodeState* destination) {
  ++evictions;
  ++evictions_by_node[pod.pod->node];
  ++evictions_by_namespace[pod.pod->space];
  departures.add(pod);
  cluster_index.remove(pod, destination);
  if (pod.destination != nullptr) destinations.reorder(*pod.destination);
  if (pod.destination != nullptr && pod.is_replaced()) arrivals.push_back(&pod);
  kept.erase(pod.pod);
}

void Cycle::add_finding(const Profile& profile, std::string_view plugin, std::string reason) {
  Finding finding{profile.name, std::string(plugin), std::move(reason)};
  if (std::ranges::count(plan.findings, finding) == 0) plan.findings.push_back(std::move(finding));
}

StrategyContext::StrategyContext(Cycle& cycle, const ActiveProfile& profile, const Strategy& strategy)
    : cluster_index(cycle.cluster_index),
      nodes(profile.nodes),
      now(cycle.input.snapshot.now),
      cycle_(cycle),
      profile_(profile),
      strategy_(strategy) {}

bool StrategyContext::may_take(const PodState& pod) const {
  return !pod.is_victim && sees(pod.node) && admits(strategy_.namespaces, pod.pod->space) &&
         strategy_.pods.matches(*pod.pod->labels) && !profile_.filter.protects(pod);
}

std::vector<PodState*> StrategyContext::candidates(const NodeState& node) const {
  std::vector<PodState*> found;
  std::ranges::copy_if(node.pods, std::back_inserter(found),
                       [&](const PodState* pod) { return pod->stays() && may_take(*pod); });
  std::ranges::sort(found, goes_before);
  return found;
}

std::optional<std::string> StrategyContext::seek_destination(const PodState& pod, const Aim& aim,
                                                             NodeState*& destination) const {
  const bool must_fit = profile_.profile.protections.node_fit;
  const NodeTest suits = [&](const NodeState& node) {
    if (must_fit && !profile_.destinations[node.index]) return false;
    return aim.suits ? sees(&node) && aim.suits(node) : !aim.is_binding || sees(&node);
  };
  destination = cycle_.destinations.find(pod, suits);
  if (destination != nullptr || (!must_fit && !aim.is_binding)) return std::nullopt;
  if (&pod != cycle_.explained) return "no other node that would do has room for it";
  return "no other node would do: " + cycle_.destinations.why_none(pod, suits);
}

std::optional<std::string> StrategyContext::objection(Check check, const PodState& pod, const Aim& aim,
                                                      NodeState*& destination) const {
  const Policy& policy = cycle_.input.policy;
  switch (check) {
    case Check::namespace_labels: {
      const auto& wanted = profile_.profile.protections.namespace_labels;
      const cluster::Namespace* space =
          wanted ? cluster::find(cluster_index.snapshot.namespaces, "", pod.pod->space) : nullptr;
      if (!wanted || (space != nullptr && wanted->matches(space->labels))) return std::nullopt;
      return space == nullptr ? "its Namespace is not known" : "its Namespace does not match namespaceLabelSelector";
    }
    case Check::cycle_limit: return if_reached(policy.per_cycle, "maxNoOfPodsToEvictTotal", cycle_.evictions);
    case Check::node_limit:
      return if_reached(policy.per_node, "maxNoOfPodsToEvictPerNode", cycle_.evictions_by_node[pod.pod->node]);
    case Check::namespace_limit:
      return if_reached(policy.per_namespace, "maxNoOfPodsToEvictPerNamespace",
                        cycle_.evictions_by_namespace[pod.pod->space]);
    case Check::futility: return aim.suits ? futility(cycle_.plan.memory, pod, strategy_) : std::nullopt;
    case Check::pace:
      if (auto why = cycle_.departures.objection(pod, profile_.profile.pace); why || !policy.unavailable_per_owner)
        return why;
      return cycle_.departures.objection(pod, {.unavailable_per_owner = Share{policy.unavailable_per_owner}});
    case Check::node_fit: return seek_destination(pod, aim, destination);
    case Check::change: break;
    case Check::budget: return cycle_.budgets.objection(*pod.pod);
    case Check::refusal: {
      const auto refusal = cycle_.input.refusals.find(pod.pod);
      return refusal != cycle_.input.refusals.end() ? std::optional(refusal->second) : std::nullopt;
    }
  }
  return std::nullopt;
}

bool StrategyContext::evict(PodState& pod, const std::function<std::string()>& reason, const Aim& aim) {
  const bool is_explained = &pod == cycle_.explained;
  if (has_met_cycle_limit_ && !is_explained) return false;
  has_chosen_explained_ = has_chosen_explained_ || is_explained;
  const Choice choice{pod.pod, &profile_.profile, &strategy_};
  NodeState* destination = nullptr;
  bool is_kept = false;
  for (const Check check : kChecks) {
    auto why = objection(check, pod, aim, destination);
    if (!why) continue;
    if (is_explained) add_finding(*why);
    if (!std::exchange(is_kept, true) && !has_met_cycle_limit_) {
      // The furthest that any strategy got with it.
      Kept& kept = cycle_.kept[pod.pod];
      if (kept.pod == nullptr || check > kept.check) {
        kept = {choice, check};
        kept.reason = std::move(*why);
      }
      has_met_cycle_limit_ = check == Check::cycle_limit;
    }
    if (!is_explained) break;
  }
  if (is_kept) return false;

  Victim victim{choice};
  victim.reason = reason();
  if (strategy_.dry_run) {
    cycle_.plan.dry_run_evictions.push_back(victim);
    spare(pod, "the strategy would evict it, and is in dry run");
    return true;
  }
  if (const OwnerState* owner = pod.owner()) {
    victim.owner = owner->id;
    victim.ready = owner->ready;
    if (aim.suits) victim.on_node = siblings_on_node(pod);
  }
  cycle_.budgets.charge(*pod.pod);
  cycle_.remove(pod, destination);
  if (pod.destination != nullptr) victim.destination = pod.destination->node;
  cycle_.plan.victims.push_back(std::move(victim));
  return true;
}

void StrategyContext::add_finding(std::string reason) {
  has_found_ = true;
  cycle_.add_finding(profile_.profile, strategy_.name, std::move(reason));
}

void StrategyContext::note(std::string_view text) {
  cycle_.plan.notes.push_back(fmt::format("{} in profile {}: {}", strategy_.name, profile_.profile.name, text));
  spare_all(nullptr, "{}", text);
}

std::int64_t& StrategyContext::count_in_a_row(std::string_view key) {
  const std::string whole_key = fmt::format("{}\n{}", profile_.profile.name, key);
  const auto& before = cycle_.input.memory.counts_in_a_row;
  return cycle_.plan.memory.counts_in_a_row[whole_key] = before.contains(whole_key) ? before.at(whole_key) + 1 : 1;
}

void StrategyContext::finish() {
  const PodState* pod = cycle_.explained;
  if (pod == nullptr || pod->is_victim || !sees(pod->node) || has_chosen_explained_) return;
  if (!admits(strategy_.namespaces, pod->pod->space)) add_finding("the strategy leaves out its namespace");
  if (!strategy_.pods.matches(*pod->pod->labels)) add_finding("it does not match the strategy's labelSelector");
  if (!has_found_) add_finding(may_take(*pod) ? "the strategy did not choose it" : "it is protected");
  // What would keep it even if it were chosen.
  for (const Check check : {Check::namespace_labels, Check::pace, Check::node_fit, Check::budget}) {
    NodeState* destination = nullptr;
    if (auto why = objection(check, *pod, {}, destination)) cycle_.add_finding(profile_.profile, "", std::move(*why));
  }
}

}  // namespace sublet::descheduler
