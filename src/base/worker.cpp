#include "base/worker.h"

#include <condition_variable>
#include <csignal>
#include <deque>
#include <thread>

namespace sublet {

struct Worker::Queue {
  std::mutex mutex;
  std::condition_variable changed;
  std::deque<Callback> jobs;
  bool finishing = false;
  std::thread thread;

  void serve() {
    // The process's signals belong to the loop, and must not cut a job's system call short.
    sigset_t signals;
    sigemptyset(&signals);
    for (const int number : {SIGTERM, SIGINT, SIGHUP, SIGCHLD}) sigaddset(&signals, number);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);

    while (const Callback job = next()) job();
  }

  Callback next() {
    std::unique_lock lock(mutex);
    changed.wait(lock, [this] { return finishing || !jobs.empty(); });
    if (jobs.empty()) return nullptr;
    Callback job = std::move(jobs.front());
    jobs.pop_front();
    return job;
  }
};

Worker::Worker(EventLoop& loop) : loop_(loop), queue_(std::make_unique<Queue>()) {
  queue_->thread = std::thread(&Queue::serve, queue_.get());
}

Worker::~Worker() { finish(); }

void Worker::post(Callback job) {
  const std::lock_guard lock(queue_->mutex);
  queue_->jobs.push_back(std::move(job));
  queue_->changed.notify_one();
}

void Worker::finish() {
  {
    const std::lock_guard lock(queue_->mutex);
    queue_->finishing = true;
    queue_->changed.notify_one();
  }
  if (queue_->thread.joinable()) queue_->thread.join();
}

}  // namespace sublet
