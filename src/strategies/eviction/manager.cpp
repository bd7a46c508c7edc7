#include "strategies/eviction/manager.h"

#include <algorithm>
#include <utility>

#include "strategies/eviction/pacer.h"
#include "strategies/eviction/selection.h"
#include "strategies/memory/memory_pace.h"
#include "strategies/strategy.h"

namespace sublet::strategies {
namespace {

constexpr int kPeriodsThatBreakAWatch = 6;

class EvictionRound {
 public:
  EvictionRound(const Snapshot& snapshot, const Policy& policy, const Plan& earlier, EvictionState& state)
      : snapshot_(snapshot),
        policy_(policy),
        earlier_(earlier),
        outlook_(snapshot, state),
        state_(state),
        pacer_(snapshot, policy.eviction, state),
        met_before_(std::exchange(state.met_since, {})),
        last_round_(std::exchange(state.seen_at, snapshot.now).value_or(snapshot.now)) {
    // What nobody watched may have ended and begun again.
    if (snapshot.now - last_round_ > kPeriodsThatBreakAWatch * snapshot.period) met_before_.clear();
  }

  void ask(const Plugin& plugin) {
    const PluginHooks hooks = plugin.hooks();
    const PluginRules& rules = hooks.rules(policy_);
    // A policy that takes no memory back evicts by no plugin that it has not asked for.
    if (!rules.enabled.value_or(policy_.memory.enabled) || (plugin.needs_current_pods && !snapshot_.current)) return;
    const Findings findings = hooks.find({snapshot_, policy_, earlier_, outlook_});
    if (findings.empty()) return;
    Selection selection(plugin, rules, policy_, outlook_, evicted_);
    for (const Finding& finding : findings) {
      if (outlasts_tolerance(plugin, rules, finding) && !selection.close(finding)) report_unrelieved(finding);
    }
    for (const Selection::Victim& victim : std::move(selection).finish()) evict(plugin, rules, victim);
  }

  Plan finish() && {
    std::erase_if(state_.pressed_at,
                  [&](const auto& each) { return snapshot_.now - each.second > policy_.eviction.condition_hold; });
    for (const auto& [plugin, at] : state_.pressed_at) plan_.pressed_by.push_back(plugin);
    plan_.eviction_is_near = std::ranges::any_of(snapshot_.node.memory, [&](const MemoryBound& bound) {
      return is_about_to_evict(policy_.memory, bound) && !snapshot_.batch_pods(bound.scope).empty();
    });
    return std::move(plan_);
  }

 private:
  bool outlasts_tolerance(const Plugin& plugin, const PluginRules& rules, const Finding& finding) {
    auto key = std::pair(std::string(plugin.name), finding.subject);
    const auto earlier = met_before_.find(key);
    const Instant since = earlier != met_before_.end() ? earlier->second : snapshot_.now;
    const Duration tolerance = std::max(rules.tolerance, finding.least_tolerance);
    // Victims that go at a pace would otherwise stop at the trigger.
    const bool is_under_way = earlier != met_before_.end() && last_round_ - since >= tolerance &&
                              rules.severity == Severity::soft && !rules.dry_run;
    if (finding.has_eased && !is_under_way) return false;
    state_.met_since.emplace(std::move(key), since);
    const Duration lasted = snapshot_.steady ? tolerance : snapshot_.now - since;
    const bool outlasts = finding.urgent || lasted >= tolerance;
    if (finding.is_of_one_pod) return outlasts;

    const bool acts = outlasts && !rules.dry_run;
    plan_.pressures.push_back(
        {plugin.name, finding.urgent ? Severity::urgent : rules.severity, finding.reason, lasted, acts});
    if (acts) state_.pressed_at[std::string(plugin.name)] = snapshot_.now;
    return outlasts;
  }

  void report_unrelieved(const Finding& finding) {
    if (finding.unrelieved.empty()) return;
    if (finding.is_of_one_pod) {
      plan_.skips.push_back(
          {Target::of(*finding.holders.front().pod), std::nullopt, finding.unrelieved, Skip::Kind::failed});
    } else {
      plan_.skips.push_back({.reason = finding.unrelieved});
    }
  }

  [[nodiscard]] Duration grace_for(const Pod& pod, const Plugin& plugin, const PluginRules& rules) const {
    const Duration stated = plugin.longest_grace != nullptr
                                ? plugin.longest_grace(pod, policy_)
                                : std::max(rules.grace_period, pod.overrides.longest_grace.value_or(0s));
    const Duration own = pod.grace_period.value_or(stated);
    if (rules.grace_rule == GraceRule::at_most) return std::min(own, stated);
    return rules.grace_rule == GraceRule::exactly ? stated : own;
  }

  void evict(const Plugin& plugin, const PluginRules& rules, const Selection::Victim& victim) {
    const Pod& pod = *victim.holder.pod;
    const Finding& finding = *victim.finding;
    if (const auto wait = rules.dry_run ? std::nullopt : pacer_.release(pod, plugin.name, rules)) {
      plan_.skips.push_back({Target::of(pod), std::nullopt,
                             fmt::format("its eviction by {} waits: {}", plugin.name, *wait), Skip::Kind::replaced});
      return;
    }
    const bool is_overdue = pod.eviction == EvictionRequest::overdue && finding.is_shortage;
    const bool kills = finding.urgent || is_overdue;
    std::string reason = finding.reason;
    if (finding.describe != nullptr) reason += "; " + finding.describe(victim.holder.amount);
    if (victim.holder.is_cause) reason += ", and its growth is the cause";
    if (is_overdue) reason += ", and has outstayed its grace period";
    (rules.dry_run ? plan_.dry_run_evictions : plan_.evictions)
        .push_back({pod.name, std::string(plugin.name), kills ? 0s : grace_for(pod, plugin, rules), reason, kills});
    if (!rules.dry_run) evicted_[&pod] = kills;
  }

  const Snapshot& snapshot_;
  const Policy& policy_;
  const Plan& earlier_;
  Outlook outlook_;
  EvictionState& state_;
  Pacer pacer_;
  decltype(EvictionState::met_since) met_before_;
  Instant last_round_;
  Evicted evicted_;
  Plan plan_;
};

}  // namespace

Plan plan_evictions(const Snapshot& snapshot, const Policy& policy, const Plan& earlier, EvictionState& state) {
  EvictionRound round(snapshot, policy, earlier, state);
  for (const Plugin& plugin : eviction_plugins()) round.ask(plugin);
  return std::move(round).finish();
}

struct EvictionManager {
  using State = EvictionState;

  static Plan propose(const Round& round, State& state) {
    return plan_evictions(round.snapshot, round.policy, round.earlier, state);
  }
};

template StrategyHooks hooks_of<EvictionManager>();

}  // namespace sublet::strategies
