#include "kernel/deadline.h"

#include <unistd.h>

#include <csignal>

namespace sublet::kernel {

Deadline::Deadline(Duration period) {
  struct sigaction interrupt{};
  interrupt.sa_handler = [](int) {};
  ::sigaction(SIGRTMIN, &interrupt, nullptr);

  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = SIGRTMIN;
  event._sigev_un._tid = ::gettid();
  armed_ = ::timer_create(CLOCK_MONOTONIC, &event, &timer_) == 0;
  const timespec every{.tv_sec = period / 1s, .tv_nsec = period % 1s / 1ns};
  const itimerspec schedule{.it_interval = every, .it_value = every};
  if (armed_) ::timer_settime(timer_, 0, &schedule, nullptr);
}

Deadline::~Deadline() {
  if (armed_) ::timer_delete(timer_);
}

}  // namespace sublet::kernel
