#pragma once

#include <map>
#include <string>

#include "base/time.h"

namespace sublet::controller {

// Logs the requests that the webhook could not judge. They come in thousands, so each kind gets a line now and then.
class UnjudgedLog {
 public:
  UnjudgedLog() = default;
  UnjudgedLog(const UnjudgedLog&) = delete;
  UnjudgedLog& operator=(const UnjudgedLog&) = delete;
  ~UnjudgedLog();

  // `kind` is one of a few literals.
  void note(std::string_view kind, std::string why);
  // Call each tick.
  void tend();

 private:
  struct Unlogged {
    std::int64_t count = 0;
    std::string why;  // Of the last.
    Instant quiet_until;
  };

  void log_those_due(Instant now);

  std::map<std::string_view, Unlogged> kinds_;
};

}  // namespace sublet::controller
