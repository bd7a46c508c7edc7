#pragma once

#include "agent/context.h"
#include "agent/evictor.h"
#include "agent/memory_watch.h"
#include "agent/round_times.h"
#include "agent/sampler.h"
#include "agent/sources/grey_control.h"
#include "agent/sources/source.h"
#include "agent/tick.h"
#include "agent/usage_meter.h"
#include "agent/views/report.h"
#include "policy/round_record.h"
#include "state/history/history_recorder.h"
#include "state/reclaimer.h"
#include "strategies/decide.h"

namespace sublet::agent {

// Time, as the loop sees it. Tests give it their own.
struct Timing {
  std::function<Instant()> now;
  std::function<void(Duration)> round_within;  // Has round() called, unless that is due sooner.
};

struct LastRound {
  Snapshot snapshot;
  Plan plan;
  std::vector<Skip> failures;  // What the plan wanted and did not get.
};

struct RecordedRound {
  RoundInput input;
  Plan plan;
};

// Measures, decides and acts, on any platform.
class Loop {
 public:
  // `inherited` is what the journal holds.
  Loop(const AgentContext& context, kernel::Machine machine, std::vector<Setting> inherited, Timing timing);

  // The platform must last until finish(), after which no work is in flight.
  Result<> start(Platform& platform);
  void finish();

  // Once a second. It runs a round only if one is needed.
  void tick();
  void round();

  void round_at_once() const { timing_.round_within(0s); }
  // For what can wait. A round costs in proportion to the pods, so these leave the loop idle most of the time.
  void round_after(Duration delay) const;

  // Asks for a round, at most once a tick, and is given it. That is null while the platform has found too little.
  using Recorder = std::function<void(std::shared_ptr<const RecordedRound>)>;
  void record_next_round(Recorder recorder);

  // What a platform works with.
  [[nodiscard]] const AgentContext& context() const { return context_; }
  [[nodiscard]] Inventory& inventory() { return inventory_; }
  [[nodiscard]] StateWorker& state_worker() { return state_worker_; }
  [[nodiscard]] Evictor& evictor() { return evictor_; }
  [[nodiscard]] UsageMeter& usage() { return usage_; }
  [[nodiscard]] GreyControl& plugins() { return plugins_; }
  [[nodiscard]] StrategyState& state() { return state_; }

  // What is reported.
  [[nodiscard]] Platform& platform() const { return *platform_; }
  [[nodiscard]] const LastRound& last() const { return last_; }
  [[nodiscard]] const Executor& executor() const { return executor_; }
  [[nodiscard]] const Sampler& sampler() const { return sampler_; }
  [[nodiscard]] const MemoryWatch& memory_watch() const { return memory_watch_; }
  [[nodiscard]] const RoundTimes& times() const { return times_; }
  // With no policy, what guards the batch that outlives the last one.
  [[nodiscard]] const Policy& policy_in_force() const { return inventory_.policy ? *inventory_.policy : state_.guard; }
  [[nodiscard]] bool is_dry_run() const { return context_.options.dry_run || last_.snapshot.node.has_foreign_agent(); }
  // Beside another product's agent it is empty, which restores whatever is ours.
  [[nodiscard]] const Plan& enacted() const;

 private:
  Platform::Found refresh(Instant now);
  GroupUsage sample_groups(Instant now);
  void run_round(Instant now);
  Snapshot measure(Instant now);
  void act(const Plan& plan);
  void watch_memory();
  [[nodiscard]] Records records() const;

  const AgentContext& context_;
  Timing timing_;
  Platform* platform_ = nullptr;
  Inventory inventory_;
  StateWorker state_worker_;
  HistoryRecorder history_{state_worker_};
  UsageMeter usage_{context_.loop, state_worker_};
  Sampler sampler_;
  std::vector<std::unique_ptr<Source>> sources_;
  GreyControl plugins_ = GreyControl::standard();
  Executor executor_;
  Evictor evictor_;
  Reclaimer reclaimer_;
  Reclaimer background_reclaimer_;
  MemoryWatch memory_watch_;

  LastRound last_;
  StrategyState state_;
  std::vector<Recorder> recorders_;
  Instant recorded_at_;
  PlanLog plan_log_{context_.options.target_names()};
  RoundTimes times_;
  bool is_complete_ = false;
  int ticks_since_sample_ = 0;
  GroupUsage at_sample_;
};

}  // namespace sublet::agent
