#include "base/time.h"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <thread>

namespace sublet {

std::string to_string(Duration duration) {
  return duration % 1s == 0s ? fmt::format("{}s", duration / 1s) : fmt::format("{}ms", duration / 1ms);
}

bool wait_until(Duration patience, const std::function<bool()>& holds) {
  const Instant give_up = Clock::now() + patience;
  for (Duration pause = 1ms; !holds(); pause = std::min<Duration>(pause * 2, 50ms)) {
    if (Clock::now() >= give_up) return false;
    std::this_thread::sleep_for(pause);
  }
  return true;
}

std::int64_t unix_milliseconds() { return std::chrono::system_clock::now().time_since_epoch() / 1ms; }

std::string to_rfc3339(std::int64_t unix_milliseconds) {
  const std::time_t seconds = unix_milliseconds / 1000;
  std::tm utc{};
  gmtime_r(&seconds, &utc);
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}Z", utc.tm_year + 1900, utc.tm_mon + 1, utc.tm_mday,
                     utc.tm_hour, utc.tm_min, utc.tm_sec, unix_milliseconds % 1000);
}

}  // namespace sublet
