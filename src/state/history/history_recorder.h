#pragma once

#include "model/snapshot.h"
#include "state/history/history_store.h"
#include "state/state_worker.h"

namespace sublet::agent {

// Sums rounds up into minutes, and has the state worker store them and the forecast. No failure here stops the agent.
class HistoryRecorder {
 public:
  explicit HistoryRecorder(StateWorker& state_worker) : state_worker_(state_worker) {}

  // Opens the store, and gives what the last agent had learnt. Blocks.
  LendingState recall(const StateDir& state);

  void note(const Snapshot& snapshot, const LendingState& learnt);

  // For the end of the agent's life, before the state worker finishes.
  void store(const LendingState& learnt);

 private:
  Result<> repair();
  void write(std::optional<NodeSample> sample, std::optional<LendingState> learnt);

  StateWorker& state_worker_;
  std::string path_;                   // Empty if no history is kept.
  std::optional<HistoryStore> store_;  // The state worker's, once it has been recalled.
  NodeSample minute_;
  std::int64_t cpu_samples_ = 0;
  Instant cpu_sampled_at_;
  std::optional<Instant> sampled_at_;
  std::optional<Instant> stored_at_;
  bool writing_ = false;
  bool failing_ = false;
};

}  // namespace sublet::agent
