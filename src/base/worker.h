#pragma once

#include <memory>
#include <utility>

#include "base/event_loop.h"

namespace sublet {

// A thread that runs, in order, the jobs that could block the loop.
class Worker {
 public:
  explicit Worker(EventLoop& loop);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  void post(Callback job);

  // Runs `job` on the thread, then `done` with its result on the loop.
  template <class Job, class Done>
  void post(Job job, Done done) {
    post([&loop = loop_, job = std::move(job), done = std::move(done)]() mutable {
      loop.post([done = std::move(done), result = job()]() mutable { done(std::move(result)); });
    });
  }

  // Waits for the jobs already posted, and ends the thread.
  void finish();

 private:
  struct Queue;

  EventLoop& loop_;
  std::unique_ptr<Queue> queue_;
};

}  // namespace sublet
