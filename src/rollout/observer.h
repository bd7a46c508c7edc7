#pragma once

#include <span>
#include <unordered_map>

#include "model/rollout.h"

namespace sublet::rollout {

using Shares = std::array<std::optional<BasisPoints>, kTimeSignals>;

// One pod, since the sample before.
struct Reading {
  std::string uid;
  std::string name;        // NAMESPACE/NAME.
  bool is_service = true;  // All else waits by design, and counts only by what happens to it.
  Shares shares;
  bool is_throttle_lifted = false;  // Its memory.high has been, which cuts a stall short.
};

// A trial in which this node takes part.
struct Assignment {
  Trial trial;
  SignalSet ignored{};
  // It would change nothing here, so what this node sees would only water the evidence down.
  bool has_no_effect = false;

  friend bool operator==(const Assignment&, const Assignment&) = default;
};

// Gathers one node's evidence, and is its guard: it withdraws from a trial that plainly harms the pods here.
class Observer {
 public:
  explicit Observer(std::string node_name) : node_name_(std::move(node_name)) {}

  // The evidence of a trial starts afresh when its share changes.
  void follow(std::span<const Assignment> assignments);
  // `readings` are of all the node's pods.
  void record(std::span<const Reading> readings, Duration elapsed);
  // An OOM kill is plain harm to a service, unless it is one that has had them before.
  void note(const std::string& uid, Signal event, bool is_habitual = false);
  // Takes up a withdrawal from before a restart. The trial must be followed.
  void resume(Evidence withdrawn);

  [[nodiscard]] std::vector<Evidence> evidence() const;

 private:
  struct Mean {
    double sum = 0;
    double seconds = 0;

    [[nodiscard]] std::optional<double> value() const;
  };
  using Means = std::array<Mean, kTimeSignals>;
  using Rises = std::array<double, kTimeSignals>;

  struct Baseline {
    Means recent;
    std::int64_t seen_in = 0;
  };

  struct Subject {
    std::string name;
    bool is_service = false;
    bool is_canary = false;
    Means before;
    Means during;
    std::array<Duration, kTimeSignals> hurting_for{};
    SignalSet hit{};
    bool is_gravely_harmed = false;  // Enough, by itself, to withdraw.
  };

  struct TrialRun {
    Assignment assignment;
    std::unordered_map<std::string, Subject> subjects;  // By UID.
    Evidence closed;                                    // Of the pods that have gone or, once it is frozen, of all.
    bool is_frozen = false;
    std::string harm;  // The latest that was plain, in the canary.
  };

  void begin_step(TrialRun& run) const;
  [[nodiscard]] bool is_canary(const Trial& trial, const std::string& pod) const;
  void record_in(TrialRun& run, std::span<const Reading> readings, Duration elapsed) const;
  static Rises rise_of_control(const TrialRun& run, std::span<const Reading> readings);
  static void watch_for_harm(TrialRun& run, Subject& subject, const Reading& reading, const Rises& common,
                             Duration elapsed);
  static void add(Evidence& evidence, const Subject& subject);
  void guard(TrialRun& run) const;
  [[nodiscard]] Evidence sum_up(const TrialRun& run) const;

  std::string node_name_;
  std::unordered_map<std::string, Baseline> baselines_;  // By UID.
  std::int64_t samples_ = 0;
  std::vector<TrialRun> runs_;
};

}  // namespace sublet::rollout
