#pragma once

#include <ctime>

#include "base/time.h"

namespace sublet::kernel {

// While it lives, interrupts this thread's system call at each `period`. The kernel stops reclaiming for a writer
// that has a signal pending, which is the only way to bound such a write.
class Deadline {
 public:
  explicit Deadline(Duration period);
  Deadline(const Deadline&) = delete;
  Deadline& operator=(const Deadline&) = delete;
  ~Deadline();

 private:
  timer_t timer_{};
  bool armed_ = false;
};

}  // namespace sublet::kernel
