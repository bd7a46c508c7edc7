#include "rollout/progress.h"

#include <algorithm>
#include <utility>

#include "model/draw.h"

namespace sublet::rollout {
namespace {

constexpr std::size_t kLongestHistory = 10;

std::string digest_of(std::string_view settings) { return fmt::format("{:016x}", lasting_hash(settings)); }

std::int64_t next_number(const State& state) {
  return 1 + std::max(state.stable ? state.stable->number : 0, state.history.empty() ? 0 : state.history.back().number);
}

void remember(State& state, PastRevision past) {
  state.history.push_back(std::move(past));
  if (state.history.size() > kLongestHistory) state.history.erase(state.history.begin());
}

std::string where_it_stands(const Candidate& canary) {
  return fmt::format("revision {} is on {} of {}", canary.revision.number, canary.trial.share,
                     canary.trial.by == Unit::pods ? "pods" : "nodes");
}

std::string who_has_held(const FleetEvidence& fleet, const Trial& trial) {
  if (fleet.nodes == 0) return "no agent has reported on it yet";
  return fmt::format("{} of {} nodes have run it for {}{}", fleet.held, fleet.nodes, sublet::to_string(trial.hold),
                     fleet.drawn == 0 ? "" : fmt::format(", and {} of the canary's {}", fleet.drawn_held, fleet.drawn));
}

State make_stable(State state, Revision revision, std::string reason, const std::string& now) {
  remember(state, {revision.number, "RolledOut", now, std::move(reason)});
  state.phase = Phase::complete;
  state.message = fmt::format("revision {} is in force", revision.number);
  state.stable = std::move(revision);
  state.canary.reset();
  state.rejected.clear();
  return state;
}

State reject(State state, Phase phase, const std::string& reason, const std::string& now) {
  const Candidate canary = *std::exchange(state.canary, std::nullopt);
  const std::string why = fmt::format("at step {} of {}: {}", canary.step, canary.steps, reason);
  const bool is_aborted = phase == Phase::aborted;
  remember(state, {canary.revision.number, is_aborted ? "Aborted" : "RolledBack", now, why});
  state.phase = phase;
  state.message =
      fmt::format("revision {} was {} {}", canary.revision.number, is_aborted ? "aborted" : "rolled back", why);
  state.rejected = digest_of(canary.revision.settings);
  return state;
}

// The steps can be edited under a rollout, which then keeps its place in the list.
void enter_step(State& state, const Rules& rules, std::int64_t step) {
  Candidate& canary = *state.canary;
  canary.steps = std::ssize(rules.steps);
  canary.step = std::clamp<std::int64_t>(step, 1, canary.steps);
  const Step& wanted = rules.steps.at(static_cast<std::size_t>(canary.step - 1));
  canary.trial.hold = wanted.hold;
  if (std::exchange(canary.trial.share, wanted.share) == wanted.share) return;
  if (state.phase != Phase::paused) state.phase = Phase::progressing;
  state.message = where_it_stands(canary);
  state.findings.clear();
}

State advance(State state, const Rules& rules, std::string reason, const std::string& now) {
  const Candidate canary = *state.canary;
  if (canary.step >= canary.steps) return make_stable(std::move(state), canary.revision, std::move(reason), now);
  enter_step(state, rules, canary.step + 1);
  return state;
}

Unit unit_for(const Wanted& wanted) { return wanted.is_per_pod ? wanted.rules->by : Unit::nodes; }

State begin(State state, const Wanted& wanted) {
  const std::int64_t number = next_number(state);
  state.canary = {{number, wanted.settings}, {fmt::format("{}-{}", wanted.uid.substr(0, 8), number), unit_for(wanted)}};
  state.rejected.clear();
  enter_step(state, *wanted.rules, 1);
  if (unit_for(wanted) != wanted.rules->by) state.message += ", since it changes what is set for a whole node";
  return state;
}

}  // namespace

State follow_spec(State state, const Wanted& wanted, const std::string& now) {
  if (state.canary && state.canary->revision.settings == wanted.settings) {
    const Candidate canary = *state.canary;
    if (!wanted.rules) return make_stable(std::move(state), canary.revision, "its steps were removed", now);
    if (wanted.rules->by == Unit::pods || canary.trial.by == Unit::nodes) {
      enter_step(state, *wanted.rules, canary.step);
      return state;
    }
  }
  if (const auto canary = std::exchange(state.canary, std::nullopt)) {
    remember(state, {canary->revision.number, "Superseded", now, "the policy was edited"});
  }
  if (wanted.rules && state.rejected == digest_of(wanted.settings)) return state;
  if (state.stable && state.stable->settings == wanted.settings) {
    if (std::exchange(state.phase, Phase::complete) != Phase::complete) state.findings.clear();
    state.message = fmt::format("revision {} is in force", state.stable->number);
    state.rejected.clear();
    return state;
  }
  if (wanted.rules) return begin(std::move(state), wanted);
  state.findings.clear();
  const Revision revision{next_number(state), wanted.settings};
  return make_stable(std::move(state), revision, "it has no steps", now);
}

State follow_evidence(State state, const Rules& rules, const FleetEvidence& fleet, const std::string& now) {
  if (!state.canary) return state;
  Judgement judgement = judge(fleet, state.canary->trial, rules);
  state.findings = std::move(judgement.findings);
  const std::string withdrawals = fleet.withdrawn == 0 ? ""
                                                       : fmt::format("; {} of {} nodes withdrew: {}", fleet.withdrawn,
                                                                     fleet.exposed, fleet.first_withdrawal);
  if (judgement.verdict == Verdict::worse) {
    return reject(std::move(state), Phase::rolled_back, judgement.reason + withdrawals, now);
  }
  const bool is_due = state.phase != Phase::paused && fleet.is_held();
  if (is_due && judgement.verdict == Verdict::no_worse) return advance(std::move(state), rules, judgement.reason, now);

  if (state.phase != Phase::paused) state.phase = is_due ? Phase::waiting : Phase::progressing;
  const std::string awaited =
      is_due ? "too little evidence: " + judgement.reason : who_has_held(fleet, state.canary->trial);
  state.message = fmt::format("{}; {}{}", where_it_stands(*state.canary), awaited, withdrawals);
  return state;
}

Result<State> obey(State state, Order order, const Wanted& wanted, const std::string& now) {
  const std::string shown = state.canary ? state.canary->trial.id : "";
  state = follow_spec(std::move(state), wanted, now);
  if (order == Order::retry) {
    if (state.rejected.empty()) return fail("no revision has been rolled back or aborted: {}", state.message);
    return begin(std::move(state), wanted);
  }
  if (!state.canary) return fail("no rollout is under way: {}", state.message);
  if ((order == Order::promote || order == Order::promote_fully) && state.canary->trial.id != shown) {
    return fail("the policy has been edited, and its new revision has not begun; `resume` begins it");
  }
  const Revision revision = state.canary->revision;
  switch (order) {
    case Order::abort: return reject(std::move(state), Phase::aborted, "by a user", now);
    case Order::promote: return advance(std::move(state), *wanted.rules, "promoted by a user", now);
    case Order::promote_fully: return make_stable(std::move(state), revision, "promoted by a user", now);
    default: break;
  }
  state.phase = order == Order::pause ? Phase::paused : Phase::progressing;
  state.message = where_it_stands(*state.canary);
  return state;
}

}  // namespace sublet::rollout
