#include "strategies/harm/limiter.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace sublet::strategies {
namespace {

using Episode = LimiterState::Episode;
using Watched = LimiterState::Watched;

constexpr unsigned kLastFiveSamples = 0b11111;
constexpr int kSamplesOfHarm = 2;  // Of those five, since a job that syncs now and then harms in bursts.
// A job that has been busy for only the last two samples has yet to show its rate, of which the floor is a share.
constexpr unsigned kJustStarted = 0b00011;
constexpr unsigned kAtWork = 0b00111;
constexpr int kSamplesOfTrial = 4;
constexpr int kFloorMemory = 8;
constexpr double kQuickMean = 3;  // Samples, as is the next.
constexpr double kSlowMean = 32;
constexpr double kPeakKept = 0.9;
constexpr double kHelped = 0.8;  // Of the worst value.
constexpr double kFarWorse = 3;
constexpr double kStep = 1.3;
constexpr double kBinding = 0.5;  // Of the limit.
constexpr Duration kShortWait = 4s;
// With a trial before it and the raises after, batch is free within a minute of harm that was not its own.
constexpr Duration kLongWait = 25s;
constexpr Duration kLongestWait = 4min;
constexpr Duration kUnusedFor = 30s;
constexpr Duration kFirstRetry = 2min;
constexpr Duration kLongestRetry = 1h;
constexpr Duration kReportedFor = 1min;

unsigned shifted(unsigned samples, bool latest) { return (samples << 1U | (latest ? 1U : 0U)) & kLastFiveSamples; }

class Sample {
 public:
  Sample(LimiterState& state, const Snapshot& snapshot, const std::vector<Reading>& readings,
         const Baselines& baselines, const BatchUse& use)
      : state_(state),
        node_(snapshot.node),
        now_(snapshot.now),
        readings_(readings),
        baselines_(baselines),
        use_(use) {}

  void take() {
    if (use_.is_busy) state_.busy_at = now_;
    state_.was_busy = shifted(state_.was_busy, use_.is_busy);
    state_.peak_use = std::max(use_.rate, state_.peak_use * kPeakKept);
    const double mean_use = (use_.rate + std::exchange(state_.last_use, use_.rate)) / 2;
    if (!state_.episode) {
      if (use_.waits_its_turn) return;
      // A trial can fail by bad luck, so it is repeated, ever less often.
      if (state_.in_vain && now_ - state_.in_vain->second >= state_.excuse) {
        state_.in_vain.reset();
        state_.symptoms.clear();
      }
      // A job that works in bursts shows its rate only in the fullest of its samples.
      const double free_use = (state_.was_busy & kAtWork) == kAtWork ? mean_use : state_.peak_use;
      const Reading* worst = find_harm();
      if (worst != nullptr && state_.was_busy != kJustStarted) begin(*worst, free_use);
      return;
    }
    Episode& episode = *state_.episode;
    if (use_.rate >= std::min(episode.limit, episode.free_use) * kBinding) episode.bound_at = now_;
    // The first sample after a change is partly of the time before it.
    if (++episode.samples == 1 || now_ - episode.changed_at < episode.lag) return;
    if (episode.stage == LimitStage::trial) return judge(episode);
    if (!use_.waits_its_turn) hold(episode);
  }

 private:
  [[nodiscard]] Baseline baseline_of(const SymptomKey& key) const {
    const auto found = baselines_.find(key);
    return found != baselines_.end() ? found->second : Baseline{};
  }

  // One that a limit has helped is no longer one among many, so a lasting rise counts even if no sample stands out.
  // Harm swings more as it grows, and would hide itself if those swings were allowed for.
  [[nodiscard]] double times_its_threshold(const Reading& reading, const Watched& watched) const {
    const Baseline baseline = baseline_of(reading.key);
    const Symptom symptom = reading.key.first;
    const double blameless = std::max(baseline.quiet.level, watched.at_floor.level);
    const double swing = std::min(baseline.swing, watched.swing_at_floor.value_or(baseline.swing));
    const double among_all = reading.value / threshold(symptom, blameless, swing, readings_.size());
    const double lasting = watched.swing_at_floor ? std::min(reading.value, watched.quick_mean) : 0;
    return std::max(among_all, lasting / threshold(symptom, blameless, swing, 1));
  }

  // Of the symptoms that are too high now and were lately, the one that is furthest over.
  const Reading* find_harm() {
    const Reading* worst = nullptr;
    double furthest = 0;
    std::map<SymptomKey, Watched> present;
    for (const Reading& reading : readings_) {
      const auto known = state_.symptoms.find(reading.key);
      if (known == state_.symptoms.end() && times_its_threshold(reading, {}) <= 1) continue;
      Watched& watched = present[reading.key] = known != state_.symptoms.end() ? known->second : Watched{};
      watched.quick_mean += (reading.value - watched.quick_mean) / kQuickMean;
      const double times = times_its_threshold(reading, watched);
      note(watched, reading.value, use_.is_busy && times > 1);
      if (!is_harm(watched) || times <= furthest) continue;
      furthest = times;
      worst = &reading;
    }
    // A figure can be unknown for a moment, and its excuse must outlast that.
    for (auto& [key, watched] : state_.symptoms) {
      watched.too_high = 0;
      if (state_.in_vain) present.try_emplace(key, watched);
    }
    state_.symptoms = std::move(present);
    return worst;
  }

  static bool is_harm(const Watched& watched) {
    return (watched.too_high & 1U) != 0 && std::popcount(watched.too_high) >= kSamplesOfHarm;
  }

  static void note(Watched& watched, double value, bool is_too_high) {
    watched.too_high = shifted(watched.too_high, is_too_high);
    watched.peak = watched.too_high != 0 ? std::max(watched.peak, value) : 0;
    watched.recent += (value - watched.recent) / kSlowMean;
    watched.at_floor.level = std::min(watched.at_floor.level, watched.recent);
  }

  void learn_at_floor() {
    for (const Reading& reading : readings_) {
      Watched& watched = state_.symptoms[reading.key];
      watched.at_floor.add(reading.value, kFloorMemory);
      watched.recent = watched.at_floor.level;
      if (watched.swing_at_floor) watched.swing_at_floor = baseline_of(reading.key).swing;
    }
  }

  void change(Episode& episode, double limit, LimitStage stage, Duration wait = {}) {
    episode.limit = std::max(limit, episode.floor);
    episode.stage = stage;
    episode.wait = wait;
    episode.changed_at = now_;
    episode.samples = episode.judged = 0;
    for (auto& [key, watched] : state_.symptoms) {
      if (stage == LimitStage::raising) continue;
      watched.too_high = 0;
      watched.quick_mean = watched.at_floor.level;
      if (stage == LimitStage::trial) watched = {.peak = watched.peak, .is_a_cause = watched.is_a_cause};
    }
  }

  void begin(const Reading& worst, double free_use) {
    const double share = static_cast<double>(use_.first_floor.count) / static_cast<double>((100_pct).count);
    Episode& episode = state_.episode.emplace(Episode{.floor = std::max(free_use * share, use_.last_floor.value_or(0)),
                                                      .free_use = free_use,
                                                      .complaint = complaint_of(worst, node_),
                                                      .since = now_,
                                                      .bound_at = now_,
                                                      .lag = worst.lag()});
    for (auto& [key, watched] : state_.symptoms) watched.is_a_cause = is_harm(watched);
    state_.in_vain.reset();
    change(episode, episode.floor, LimitStage::trial);
  }

  void judge(Episode& episode) {
    learn_at_floor();
    if (++episode.judged < kSamplesOfTrial) return;
    bool helped = false;
    bool misses_a_target = false;
    episode.harms_at_floor = false;
    for (auto& [key, watched] : state_.symptoms) {
      // A figure that has become unknown says nothing.
      if (!watched.is_a_cause || watched.at_floor.samples == 0) continue;
      // A mean of several samples needs no allowance for swings, which may be batch's own.
      const bool remains = watched.at_floor.level > threshold(key.first, baseline_of(key).quiet.level, 0, 1);
      if (remains && watched.at_floor.level > watched.peak * kHelped) continue;
      helped = true;
      watched.swing_at_floor = baseline_of(key).swing;
      episode.harms_at_floor = episode.harms_at_floor || remains;
      misses_a_target = misses_a_target || (remains && has_target(key.first));
      watched.peak = watched.at_floor.level;
    }
    episode.has_helped = episode.has_helped || helped;
    if (!episode.has_helped) {
      state_.in_vain = {episode.complaint, now_};
      state_.excuse = std::clamp<Duration>(state_.excuse * 2, kFirstRetry, kLongestRetry);
      return end();
    }
    if (misses_a_target && use_.last_floor && episode.floor > *use_.last_floor) {
      episode.floor = std::max(episode.floor / 2, *use_.last_floor);
      return change(episode, episode.floor, LimitStage::trial);
    }
    change(episode, episode.floor, LimitStage::steady, episode.harms_at_floor ? kLongWait : kShortWait);
  }

  void hold(Episode& episode) {
    const Reading* worst = find_harm();
    const bool is_at_floor = episode.limit <= episode.floor;
    const bool is_lifted = episode.limit >= episode.free_use;
    if (is_at_floor) {
      // The limit itself may be the cause, as when a held job blocks the file system's journal.
      if (worst != nullptr && worst->value > state_.symptoms[worst->key].at_floor.level * kFarWorse) episode.wait = {};
      learn_at_floor();
    }
    // Batch now wants far more than the rate that the limit was a share of.
    if (worst != nullptr && is_lifted && state_.peak_use > episode.free_use * kStep)
      return begin(*worst, state_.peak_use);
    // Batch now harms with far less, as when it turns to small requests.
    if (worst != nullptr && now_ - episode.bound_at > kShortWait) return begin(*worst, use_.rate);
    if (worst != nullptr && !is_at_floor) return step_back(episode, *worst);
    if (now_ - (is_lifted ? episode.changed_at : episode.bound_at) >= kUnusedFor) return end();

    const bool has_waited =
        episode.samples >= LimiterState::kSamplesBetweenRaises && now_ - episode.changed_at >= episode.wait;
    if (!is_lifted && !state_.is_deciding() && has_waited && episode.bound_at == now_) {
      change(episode, episode.limit * kStep, LimitStage::raising);
    }
  }

  // Each raise that brings the harm back puts the next one off for longer. Harm at any other time may be chance, so the
  // next raise soon tests that.
  void step_back(Episode& episode, const Reading& worst) {
    const bool follows_a_raise = episode.stage == LimitStage::raising;
    if (follows_a_raise) episode.backoff = std::clamp<Duration>(episode.backoff * 2, kLongWait, kLongestWait);
    episode.complaint = complaint_of(worst, node_);
    episode.lag = worst.lag();
    change(episode, episode.harms_at_floor ? episode.floor : episode.limit / kStep, LimitStage::steady,
           follows_a_raise ? episode.backoff : kShortWait);
  }

  void end() {
    state_.episode.reset();
    for (auto& [key, watched] : state_.symptoms) {
      watched.too_high = 0;
      watched.peak = 0;
      watched.is_a_cause = false;
    }
  }

  LimiterState& state_;
  const Node& node_;
  Instant now_;
  const std::vector<Reading>& readings_;
  const Baselines& baselines_;
  const BatchUse& use_;
};

std::string name_of(HarmLimit::Resource resource, const std::string& device) {
  if (resource == HarmLimit::Resource::cpu) return "CPU";
  return fmt::format("{} on {}", resource == HarmLimit::Resource::disk_reads ? "reads" : "writes", device);
}

}  // namespace

void follow_harm(LimiterState& state, const Snapshot& snapshot, const std::vector<Reading>& readings,
                 const Baselines& baselines, const BatchUse& use) {
  if (readings.empty()) {
    state = {};
  } else {
    Sample(state, snapshot, readings, baselines, use).take();
  }
}

void report_limit(Plan& plan, const LimiterState& state, HarmLimit::Resource resource, const std::string& device,
                  Instant now) {
  const std::optional<double> limit = state.limit();
  plan.needs.sample_soon = plan.needs.sample_soon || state.is_deciding() || state.tries_a_raise();
  if (limit) {
    const Episode& episode = *state.episode;
    plan.limits.push_back(
        {resource, device, std::llround(*limit), episode.stage, now - episode.since, episode.complaint});
  }
  if (!state.in_vain || now - state.in_vain->second >= kReportedFor) return;
  const Complaint& complaint = state.in_vain->first;
  plan.skips.push_back({complaint.service ? Target{Target::Kind::pod, *complaint.service} : Target::node(),
                        std::nullopt,
                        fmt::format("a limit on batch's {} did not help, and has been lifted: {}",
                                    name_of(resource, device), complaint.text),
                        Skip::Kind::replaced});
}

}  // namespace sublet::strategies
