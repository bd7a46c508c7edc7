#include "base/time.h"

#include <fmt/chrono.h>

#include <algorithm>
#include <thread>

#include "base/text.h"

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
  return fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(unix_milliseconds / 1000), unix_milliseconds % 1000);
}

std::string to_micro_time(std::int64_t unix_milliseconds) {
  std::string time = to_rfc3339(unix_milliseconds);
  return time.insert(time.size() - 1, "000");
}

Result<UnixSeconds> parse_rfc3339(std::string_view text) {
  std::string_view rest = text;
  bool is_sound = true;
  const auto take = [&](std::size_t digits, std::int64_t most, std::string_view follower) {
    const auto number = rest.size() >= digits ? parse_integer(rest.substr(0, digits)) : std::nullopt;
    is_sound = is_sound && number >= 0 && number <= most && rest.substr(digits).starts_with(follower);
    if (is_sound) rest.remove_prefix(digits + follower.size());
    return is_sound ? static_cast<unsigned>(*number) : 0;
  };
  // Braces evaluate in order.
  const std::chrono::year_month_day date{std::chrono::year(static_cast<int>(take(4, 9999, "-"))),
                                         std::chrono::month(take(2, 12, "-")), std::chrono::day(take(2, 31, "T"))};
  UnixSeconds seconds = UnixSeconds{take(2, 23, ":")} * 3600;
  seconds += UnixSeconds{take(2, 59, ":")} * 60;
  seconds += take(2, 60, "");
  if (rest.starts_with('.')) rest.remove_prefix(std::min(rest.find_first_not_of("0123456789", 1), rest.size()));
  if (rest.starts_with('+') || rest.starts_with('-')) {
    const UnixSeconds sign = rest.starts_with('+') ? -1 : 1;
    rest.remove_prefix(1);
    seconds += sign * take(2, 23, ":") * 3600;
    seconds += sign * take(2, 59, "") * 60;
    is_sound = is_sound && rest.empty();
  } else {
    is_sound = is_sound && rest == "Z";
  }
  if (!is_sound || !date.ok()) return fail(R"({} is not a time; write it like "2024-06-01T00:00:00Z")", quote(text));
  return std::chrono::sys_days(date).time_since_epoch() / 1s + seconds;
}

}  // namespace sublet
