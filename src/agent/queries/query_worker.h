#pragma once

#include "agent/queries/control_server.h"
#include "base/worker.h"

namespace sublet::agent {

// Answers people's slower questions on a thread that nothing else needs, and that exists only once one is asked.
class QueryWorker {
 public:
  static constexpr int kMostWaiting = 3;
  static constexpr const char* kBusy = "the agent is busy with other questions; try again";

  explicit QueryWorker(EventLoop& loop) : loop_(loop) {}

  // The agent's exit waits for these, so `job` must be bounded, and few may be waiting.
  void answer(std::function<Result<Tree>()> job, const Respond& respond) {
    if (waiting_ == kMostWaiting) return respond(fail(kBusy));
    if (!worker_) worker_.emplace(loop_);
    ++waiting_;
    worker_->post(std::move(job), [this, respond](const Result<Tree>& result) {
      --waiting_;
      respond(result);
    });
  }

 private:
  EventLoop& loop_;
  int waiting_ = 0;
  std::optional<Worker> worker_;
};

}  // namespace sublet::agent
