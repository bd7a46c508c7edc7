#pragma once

#include <sys/types.h>

#include <csignal>
#include <functional>
#include <optional>

#include "base/error.h"
#include "base/fd.h"

namespace sublet::cli {

// A child process that this one stands in for: signals go on to it, and it dies when this one is killed.
class Child {
 public:
  // `body` runs in the child with the caller's signal state, and returns only to give an exit status.
  static Result<Child> start(const std::function<int()>& body);

  // Readable when handle_signals() has something to do.
  [[nodiscard]] int descriptor() const { return signals_.get(); }
  // Gives the wait status once the child has ended.
  std::optional<int> handle_signals();

  // Gives the child's exit status, or dies by the signal that it died by.
  static int end_as(int wait_status);

 private:
  pid_t pid_ = 0;
  Fd signals_;
};

}  // namespace sublet::cli
