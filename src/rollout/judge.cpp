#include "rollout/judge.h"

#include <algorithm>
#include <span>

#include "rollout/statistics.h"

namespace sublet::rollout {
namespace {

constexpr std::int64_t kFewestMembers = 3;
constexpr BasisPoints kQuorum = 80_pct;  // Not all, since an agent that restarts begins its watch again.

// In standard deviations. Every signal is looked at again and again, so that to condemn takes far more than usual.
constexpr double kToCondemn = 4;
constexpr double kToAcquit = 2;
constexpr double kNegligibleLoss = 2;  // Basis points of the canary's time.

// Chances of so many hits falling on the canary by luck.
constexpr double kCondemningChance = 2e-5;
constexpr double kSuspiciousChance = 1e-2;

bool is_quorum(std::int64_t some, std::int64_t all) { return some * (100_pct).count >= all * kQuorum.count; }

double mean_share(const TimeLost& lost) {
  const double members = lost.known.count + lost.newcomers.count;
  return (lost.known.during_squared + lost.newcomers.during_squared) / std::max(members, 1.0) / kRootScale / kRootScale;
}

Finding weigh_time(const TimeLost& canary, const TimeLost& control, double tolerated) {
  if (canary.known.count + canary.newcomers.count == 0) return {};
  const double share = mean_share(canary);
  Finding finding{.verdict = share < kNegligibleLoss ? Verdict::no_worse : Verdict::unclear,
                  .canary = fmt::format("{:.2f}%", share / 100),
                  .control = fmt::format("{:.2f}%", mean_share(control) / 100)};
  const auto ratio = compare(canary, control);
  if (!ratio) return finding;
  const auto loss_at = [&](double times) { return share * (1 - 1 / times); };
  const double most = ratio->bound(kToAcquit);
  if (ratio->bound(0) > tolerated && ratio->bound(-kToCondemn) > 1 && loss_at(ratio->bound(0)) >= kNegligibleLoss) {
    finding.verdict = Verdict::worse;
  } else if (most < tolerated * tolerated || loss_at(most) < kNegligibleLoss) {
    finding.verdict = Verdict::no_worse;
  }
  finding.ratio = fmt::format("{:.3g} ({:.3g} to {:.3g})", ratio->bound(0), ratio->bound(-kToAcquit), most);
  return finding;
}

Finding weigh_event(Signal event, const Incidence& canary, const Incidence& control, double tolerated) {
  if (canary.members == 0) return {};
  const auto rate = [](const Incidence& of) {
    return static_cast<double>(of.hit) / static_cast<double>(std::max<std::int64_t>(of.members, 1));
  };
  const double chance = rate(canary) > tolerated * rate(control) ? chance_of_so_many(canary, control) : 1;
  // A small fleet never reaches the usual proof, and the last step has nothing to be compared with.
  const bool is_glaring = event == Signal::plain_harm && rate(canary) >= 0.5 && rate(control) <= 0.1 &&
                          (chance <= kSuspiciousChance || control.members == 0);
  const Verdict verdict = chance < kCondemningChance || is_glaring ? Verdict::worse
                          : chance < kSuspiciousChance             ? Verdict::unclear
                                                                   : Verdict::no_worse;
  return {.verdict = verdict,
          .canary = fmt::format("{} of {}", canary.hit, canary.members),
          .control = fmt::format("{} of {}", control.hit, control.members)};
}

std::string in_words(const Finding& finding) {
  return fmt::format("{} is {} in the canary and {} in the control group{}", kSignalNames[index_of(finding.signal)],
                     finding.canary, finding.control, finding.ratio.empty() ? "" : ", a ratio of " + finding.ratio);
}

std::vector<Finding> weigh(const FleetEvidence& fleet, const Trial& trial, const Rules& rules) {
  const double tolerated = 1 + static_cast<double>(rules.tolerance.count) / 10'000;
  std::vector<Finding> findings;
  for (std::size_t index = 0; index < kSignalNames.size(); ++index) {
    const auto signal = static_cast<Signal>(index);
    Finding finding = index < kTimeSignals
                          ? weigh_time(fleet.canary.times[index], fleet.control.times[index], tolerated)
                          : weigh_event(signal, fleet.canary[signal], fleet.control[signal], tolerated);
    finding.signal = signal;
    if (rules.ignored[index]) finding.verdict = Verdict::ignored;
    if (signal != Signal::silence || trial.by == Unit::nodes) findings.push_back(std::move(finding));
  }
  return findings;
}

}  // namespace

// A node that a revision has brought down reports nothing of it, so silence is counted over the whole fleet.
void FleetEvidence::add(const Trial& trial, const std::string& node, const Evidence* seen, bool is_silent) {
  if (trial.by == Unit::nodes) {
    Incidence& silence = (trial.draws(node) ? canary : control)[Signal::silence];
    ++silence.members;
    silence.hit += is_silent ? 1 : 0;
  }
  if (seen == nullptr) return;
  nodes += is_silent ? 0 : 1;
  no_effect += !is_silent && seen->has_no_effect ? 1 : 0;
  if (!seen->withdrawn.empty() && withdrawn++ == 0) first_withdrawal = fmt::format("on {}, {}", node, seen->withdrawn);
  const bool is_drawn = trial.by == Unit::nodes && trial.draws(node);
  drawn += is_drawn ? 1 : 0;
  const bool runs_it = !seen->has_no_effect && (is_drawn || trial.by == Unit::pods);
  exposed += runs_it || !seen->withdrawn.empty() ? 1 : 0;
  if (seen->share != trial.share) return;
  const bool has_held = !is_silent && seen->watched >= trial.hold;
  held += has_held ? 1 : 0;
  drawn_held += has_held && is_drawn ? 1 : 0;
  canary += seen->canary;
  control += seen->control;
}

// A small canary whose agents keep dying would be outvoted by the rest.
bool FleetEvidence::is_held() const { return nodes > 0 && is_quorum(held, nodes) && is_quorum(drawn_held, drawn); }

Judgement judge(const FleetEvidence& fleet, const Trial& trial, const Rules& rules) {
  const std::vector<Finding> findings = weigh(fleet, trial, rules);
  const auto first = [&](Verdict verdict) { return std::ranges::find(findings, verdict, &Finding::verdict); };
  if (first(Verdict::worse) != findings.end()) return {Verdict::worse, in_words(*first(Verdict::worse)), findings};
  // A node that has withdrawn gives no more evidence, so what is left can look harmless.
  if (fleet.withdrawn > 0 && 2 * fleet.withdrawn >= fleet.exposed) {
    return {Verdict::worse, "it harmed half or more of the nodes that ran it", findings};
  }
  if (fleet.nodes > 0 && fleet.no_effect == fleet.nodes) return {Verdict::no_worse, "it changes no node", findings};
  if (trial.share == 100_pct && fleet.canary.services() > 0) {
    return {Verdict::no_worse, "no plain harm is widespread", findings};
  }

  if (std::min(fleet.canary.services(), fleet.control.services()) < kFewestMembers) {
    return {Verdict::unclear,
            fmt::format("{} {} report in the canary and {} in the control group, and each needs {}",
                        fleet.canary.services(), trial.by == Unit::pods ? "services" : "nodes with services",
                        fleet.control.services(), kFewestMembers),
            findings};
  }
  const std::span times(findings.data(), kTimeSignals);
  if (std::ranges::count(times, Verdict::unmeasured, &Finding::verdict) == std::ssize(times)) {
    return {Verdict::unclear, "no service in the canary has been measured", findings};
  }
  if (first(Verdict::unclear) != findings.end()) {
    return {Verdict::unclear, in_words(*first(Verdict::unclear)), findings};
  }
  return {Verdict::no_worse, "the canary is no worse", findings};
}

}  // namespace sublet::rollout
