#include "rollout/observer.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace sublet::rollout {
namespace {

constexpr Duration kBaselineMemory = 10min;
constexpr Duration kShortestMeasure = 8s;  // Two samples.
constexpr double kNextToNothing = 0.01;    // In basis points. It keeps the ratio of two idle pods at one.

constexpr std::array kPlainShares = {25_pct, 25_pct, 10_pct, 100_pct};
constexpr BasisPoints kPlainIfCutShort = 1_pct;  // The stall may have had only the end of a sample.
constexpr double kPlainRise = 5;
constexpr double kLargestCommonRise = 2;  // A revision can hurt its neighbours too, which must not hide its harm.
constexpr BasisPoints kNearlyAll = 90_pct;
constexpr Duration kPlainAfter = 30s;
constexpr Duration kGraveAfter = 3min;
constexpr std::int64_t kWidespread = 4;  // One pod in so many.

double in_seconds(Duration duration) { return std::chrono::duration<double>(duration).count(); }

double root_of(double basis_points) { return std::round(kRootScale * std::sqrt(basis_points + kNextToNothing)); }

// A service that loses nearly all of its time can rise no further, whatever the rest do.
bool has_risen(BasisPoints share, double before, double common_rise) {
  return static_cast<double>(share.count) >= kPlainRise * before * (share >= kNearlyAll ? 1 : common_rise);
}

// Pods on one node share its fate, so when nodes are drawn, all of them together count once.
Tally as_one_member(const Tally& pods) {
  const auto mean_of = [](const Sums& sums) {
    return Sums::of_one(std::round(sums.before / sums.count), std::round(sums.during / sums.count));
  };
  Tally node;
  for (std::size_t signal = 0; signal < kTimeSignals; ++signal) {
    const auto& [known, newcomers] = pods.times[signal];
    if (known.count > 0) node.times[signal].known = mean_of(known);
    if (known.count == 0 && newcomers.count > 0) node.times[signal].newcomers = mean_of(newcomers);
  }
  for (std::size_t event = 0; event < node.events.size(); ++event) {
    node.events[event] = {1, std::min<std::int64_t>(pods.events[event].hit, 1)};
  }
  node[Signal::plain_harm].members = std::min<std::int64_t>(pods.services(), 1);
  node[Signal::silence] = {};
  return node;
}

}  // namespace

std::optional<double> Observer::Mean::value() const {
  return seconds >= in_seconds(kShortestMeasure) ? std::optional(sum / seconds) : std::nullopt;
}

void Observer::follow(std::span<const Assignment> assignments) {
  std::vector<TrialRun> earlier = std::exchange(runs_, {});
  for (const Assignment& assignment : assignments) {
    const Trial& trial = assignment.trial;
    const auto found = std::ranges::find(earlier, trial.id, [](const TrialRun& each) { return each.closed.trial; });
    TrialRun& run = runs_.emplace_back(found != earlier.end() ? std::move(*found) : TrialRun{});
    const bool is_new_step = run.closed.trial != trial.id || run.closed.share != trial.share ||
                             run.closed.has_no_effect != assignment.has_no_effect;
    run.assignment = assignment;
    if (is_new_step) begin_step(run);
  }
}

// A node that has withdrawn sits the later steps out.
void Observer::begin_step(TrialRun& run) const {
  const Trial& trial = run.assignment.trial;
  run.closed = {.trial = trial.id,
                .share = trial.share,
                .withdrawn = run.closed.withdrawn,
                .has_no_effect = run.assignment.has_no_effect};
  run.is_frozen = !run.closed.withdrawn.empty() || run.closed.has_no_effect;
  run.harm.clear();
  for (auto& [uid, subject] : run.subjects) {
    subject = {subject.name, subject.is_service, is_canary(trial, subject.name), subject.before};
  }
}

bool Observer::is_canary(const Trial& trial, const std::string& pod) const {
  return trial.draws(trial.by == Unit::pods ? pod : node_name_);
}

void Observer::resume(Evidence withdrawn) {
  const auto run = std::ranges::find(runs_, withdrawn.trial, [](const TrialRun& each) { return each.closed.trial; });
  if (run == runs_.end()) return;
  run->closed = std::move(withdrawn);
  run->is_frozen = true;
  if (run->closed.share != run->assignment.trial.share) begin_step(*run);
}

void Observer::record(std::span<const Reading> readings, Duration elapsed) {
  ++samples_;
  for (const Reading& reading : readings) baselines_[reading.uid].seen_in = samples_;
  std::erase_if(baselines_, [&](const auto& each) { return each.second.seen_in != samples_; });
  for (TrialRun& run : runs_) {
    run.closed.watched += elapsed;
    if (!run.is_frozen) record_in(run, readings, elapsed);
  }

  const double seconds = in_seconds(elapsed);
  const double kept = std::exp(-seconds / in_seconds(kBaselineMemory));
  for (const Reading& reading : readings) {
    Means& recent = baselines_.at(reading.uid).recent;
    for (std::size_t signal = 0; signal < kTimeSignals && reading.is_service; ++signal) {
      const auto share = reading.shares[signal];
      if (!share) continue;
      recent[signal] = {recent[signal].sum * kept + static_cast<double>(share->count) * seconds,
                        recent[signal].seconds * kept + seconds};
    }
  }
}

// More traffic makes every service lose more time. Taken for harm, it would make many nodes withdraw at once.
// It is the median, so that a control service's own spike does not excuse it where a canary's would count.
Observer::Rises Observer::rise_of_control(const TrialRun& run, std::span<const Reading> readings) {
  Rises common;
  common.fill(1);
  for (std::size_t signal = 0; signal < kTimeSignals && run.assignment.trial.by == Unit::pods; ++signal) {
    std::vector<double> rises;
    for (const Reading& reading : readings) {
      const auto subject = run.subjects.find(reading.uid);
      if (subject == run.subjects.end() || subject->second.is_canary || !reading.shares[signal]) continue;
      const double before = subject->second.before[signal].value().value_or(0);
      if (before >= 1) rises.push_back(static_cast<double>(reading.shares[signal]->count) / before);
    }
    if (rises.empty()) continue;
    const auto middle = rises.begin() + (std::ssize(rises) - 1) / 2;
    std::ranges::nth_element(rises, middle);
    common[signal] = std::clamp(*middle, 1.0, kLargestCommonRise);
  }
  return common;
}

void Observer::record_in(TrialRun& run, std::span<const Reading> readings, Duration elapsed) const {
  const double seconds = in_seconds(elapsed);
  const Rises common = rise_of_control(run, readings);
  for (const Reading& reading : readings) {
    const auto [place, is_new] = run.subjects.try_emplace(reading.uid);
    Subject& subject = place->second;
    if (is_new) {
      subject = {reading.name, reading.is_service, is_canary(run.assignment.trial, reading.name),
                 baselines_.at(reading.uid).recent};
    }
    if (!subject.is_service) continue;
    for (std::size_t signal = 0; signal < kTimeSignals; ++signal) {
      const auto share = reading.shares[signal];
      if (!share) continue;
      subject.during[signal].sum += static_cast<double>(share->count) * seconds;
      subject.during[signal].seconds += seconds;
    }
    watch_for_harm(run, subject, reading, common, elapsed);
  }
  std::erase_if(run.subjects, [&](const auto& each) {
    const bool has_gone = !baselines_.contains(each.first);
    if (has_gone) add(run.closed, each.second);
    return has_gone;
  });
  guard(run);
}

// The control group is put to the same test, so that the controller can tell harm from bad luck.
void Observer::watch_for_harm(TrialRun& run, Subject& subject, const Reading& reading, const Rises& common,
                              Duration elapsed) {
  for (std::size_t signal = 0; signal < kTimeSignals; ++signal) {
    const BasisPoints share = reading.shares[signal].value_or(0_pct);
    const auto before = subject.before[signal].value();
    const bool is_memory = signal == index_of(Signal::memory_stall);
    const bool is_cut_short = is_memory && reading.is_throttle_lifted;
    // Many a service is always short of CPU, but none always stalls on memory, so only that needs no past.
    const bool hurts = !run.assignment.ignored[signal] && (before || is_memory) &&
                       share >= (is_cut_short ? kPlainIfCutShort : kPlainShares[signal]) &&
                       has_risen(share, before.value_or(0), is_cut_short ? 1 : common[signal]);
    Duration& lasted = subject.hurting_for[signal];
    lasted = hurts ? lasted + elapsed : 0s;
    if (!hurts || (lasted < (before ? kPlainAfter : kGraveAfter) && !is_cut_short)) continue;
    subject.hit[index_of(Signal::plain_harm)] = true;
    subject.is_gravely_harmed = subject.is_gravely_harmed || is_cut_short || lasted >= kGraveAfter;
    if (!subject.is_canary) continue;
    const std::string past = before ? fmt::format("rose from {} to", BasisPoints{std::llround(*before)}) : "is";
    run.harm = fmt::format("{} of {} {} {}", kSignalNames[signal], subject.name, past, share);
  }
}

void Observer::note(const std::string& uid, Signal event, bool is_habitual) {
  for (TrialRun& run : runs_) {
    const auto found = run.subjects.find(uid);
    if (run.is_frozen || found == run.subjects.end()) continue;
    Subject& subject = found->second;
    const bool is_repeat = std::exchange(subject.hit[index_of(event)], true);
    if (event != Signal::oom_kills || !subject.is_service || run.assignment.ignored[index_of(event)]) continue;
    bool& is_harmed = subject.hit[index_of(Signal::plain_harm)];
    if (is_habitual && !is_harmed) continue;
    is_harmed = true;
    subject.is_gravely_harmed = subject.is_gravely_harmed || is_repeat;
    if (subject.is_canary) run.harm = fmt::format("{} was killed for memory", subject.name);
  }
}

// A pod that is plainly harmed counts as that alone. Its time would be cut off at its worst, by the withdrawal.
void Observer::add(Evidence& evidence, const Subject& subject) {
  Tally& tally = subject.is_canary ? evidence.canary : evidence.control;
  for (std::size_t signal = 0; signal < kTimeSignals && !subject.hit[index_of(Signal::plain_harm)]; ++signal) {
    const auto before = subject.before[signal].value();
    const auto during = subject.during[signal].value();
    if (during && before) tally.times[signal].known += Sums::of_one(root_of(*before), root_of(*during));
    if (during && !before) tally.times[signal].newcomers += Sums::of_one(1, root_of(*during));
  }
  for (const Signal event : {Signal::oom_kills, Signal::restarts, Signal::evictions, Signal::plain_harm}) {
    if (event == Signal::plain_harm && !subject.is_service) continue;
    ++tally[event].members;
    tally[event].hit += subject.hit[index_of(event)] ? 1 : 0;
  }
}

// What harms the control group here as much is the node's trouble, and not the revision's. A control node's evidence
// stops where a canary node's would, so that the two can be compared.
void Observer::guard(TrialRun& run) const {
  if (run.assignment.ignored[index_of(Signal::plain_harm)]) return;
  const bool by_pods = run.assignment.trial.by == Unit::pods;
  Incidence judged;
  Incidence others;
  bool is_grave = false;
  for (const auto& [uid, subject] : run.subjects) {
    if (!subject.is_service) continue;
    const bool is_judged = subject.is_canary || !by_pods;
    Incidence& group = is_judged ? judged : others;
    ++group.members;
    group.hit += subject.hit[index_of(Signal::plain_harm)] ? 1 : 0;
    is_grave = is_grave || (is_judged && subject.is_gravely_harmed);
  }
  if (judged.hit == 0 || (!is_grave && judged.hit * kWidespread < judged.members)) return;
  if (2 * others.hit * judged.members > judged.hit * others.members) return;
  run.is_frozen = true;
  run.closed = sum_up(run);
  run.closed.withdrawn = run.harm;
}

Evidence Observer::sum_up(const TrialRun& run) const {
  Evidence evidence = run.closed;
  for (const auto& [uid, subject] : run.subjects) add(evidence, subject);
  if (const Trial& trial = run.assignment.trial; trial.by == Unit::nodes) {
    Tally& own = trial.draws(node_name_) ? evidence.canary : evidence.control;
    own = as_one_member(own);
    own[Signal::plain_harm].hit = run.is_frozen ? own.services() : 0;
  }
  return evidence;
}

std::vector<Evidence> Observer::evidence() const {
  std::vector<Evidence> all;
  all.reserve(runs_.size());
  for (const TrialRun& run : runs_) all.push_back(run.is_frozen ? run.closed : sum_up(run));
  return all;
}

}  // namespace sublet::rollout
