#include "strategies/decide.h"

#include <algorithm>

#include "strategies/cpu/nested_quotas.h"
#include "strategies/eviction/manager.h"
#include "strategies/table.h"

namespace sublet::strategies {
namespace {

void run_stage(Stage stage, Plan& plan, const Round& round) {
  for (const Strategy& strategy : all_strategies()) {
    if (strategy.stage != stage) continue;
    Plan proposal = strategy.hooks().propose(round);
    if (stage == Stage::protect) extend_to_containers(proposal, round.snapshot);
    plan.add(std::move(proposal));
  }
  if (stage == Stage::protect) fit_caps_to_group(plan, round.snapshot);
}

// Batch that started under a policy still runs, and is held to `state.guard` should that policy have gone.
bool has_batch_to_guard(const Snapshot& snapshot, const StrategyState& state) {
  return !snapshot.node.is_exempt && std::ranges::any_of(snapshot.pods, [&](const Pod& pod) {
    return snapshot.lends_to(pod) || (pod.is_batch() && (snapshot.node.pool || state.guarded.contains(pod.uid)));
  });
}

// A pod or container that has yet to start gets its values when it does.
bool is_pending(const Target& target, const Snapshot& snapshot) {
  const Pod* pod = target.kind >= Target::Kind::pod ? snapshot.find(target.pod) : nullptr;
  if (pod == nullptr) return false;
  const auto container = std::ranges::find(pod->containers, target.container, &Container::name);
  return pod->is_pending || std::ranges::count(pod->not_running, target.container) > 0 ||
         (container != pod->containers.end() && container->is_pending);
}

// Notes what has become of the policy. False when there is nothing to lend, limit or take back.
bool follow_policy(Plan& plan, const Snapshot& snapshot, const std::optional<Policy>& policy, StrategyState& state) {
  const bool drained = policy && policy->drain && !snapshot.has_borrowers();
  if (policy) {
    state.guard = guard_from(*policy);
    state.guarded.clear();
    state.last_borrowers.reset();
  } else {
    plan.add(plan_latecomers(snapshot, state));
    for (const Pod& pod : snapshot.pods) {
      if (state.had_policy && pod.is_batch()) state.guarded.insert(pod.uid);
    }
  }
  state.had_policy = policy && !policy->drain;
  if (policy && !drained) return true;
  if (!policy && has_batch_to_guard(snapshot, state)) {
    plan.skips.push_back({.reason = "there is no policy, so nothing is lent, and batch is guarded until it ends"});
    return true;
  }
  plan.skips.push_back({.reason = fmt::format("{}, so nothing is lent, limited or taken back",
                                              drained ? "the policy has drain: true" : "there is no policy")});
  state = {.guard = std::move(state.guard),
           .lending = std::move(state.lending),
           .last_borrowers = std::move(state.last_borrowers)};
  return false;
}

}  // namespace

Decision decide(const Snapshot& snapshot, const std::optional<Policy>& policy, StrategyState state,
                const StepObserver& finished) {
  // What was decided beside another product's agent never happened, so tolerances and caps start afresh.
  if (state.had_foreign_agent && !snapshot.node.has_foreign_agent()) {
    state = {.guard = std::move(state.guard), .lending = std::move(state.lending)};
  }
  Plan plan{.skips = snapshot.problems};
  const bool is_active = follow_policy(plan, snapshot, policy, state);
  state.had_foreign_agent = snapshot.node.has_foreign_agent();
  const Round round{snapshot, policy ? *policy : state.guard, plan, state};
  plan.needs.is_guarding = is_active;
  using enum Stage;
  for (const Stage stage : {bound, place, lend, protect, tune, evict, offer}) {
    if (is_active || stage == bound || stage == offer) run_stage(stage, plan, round);
    finished(stage == lend || stage == evict || stage == offer ? "reclaim" : "values");
  }
  std::erase_if(plan.writes, [&](const Write& write) { return is_pending(write.target, snapshot); });
  plan = merge(std::move(plan));
  finished("values");
  return {std::move(plan), std::move(state)};
}

}  // namespace sublet::strategies
