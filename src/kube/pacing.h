#pragma once

#include <cstdint>

#include "base/time.h"

namespace sublet::kube {

// Any time from `least` to `most`, so that thousands of agents do not act in step.
Duration jittered(Duration least, Duration most);

// Pauses that double from `first` up to `longest`, each cut by up to half at random.
class Backoff {
 public:
  Backoff(Duration first, Duration longest) : first_(first), longest_(longest), next_(first) {}

  Duration next();
  void reset() { next_ = first_; }

 private:
  Duration first_;
  Duration longest_;
  Duration next_;
};

// Holds up to `burst` tokens, and gains one each `interval`. It starts full.
class TokenBucket {
 public:
  TokenBucket(Duration interval, std::int64_t burst) : interval_(interval), slack_(interval * (burst - 1)) {}

  bool take(Instant now);
  [[nodiscard]] Instant next_token() const { return full_at_ - slack_; }

 private:
  Duration interval_;
  Duration slack_;
  Instant full_at_;
};

}  // namespace sublet::kube
