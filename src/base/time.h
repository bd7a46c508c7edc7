#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>

namespace sublet {

using namespace std::chrono_literals;

// Decisions use the monotonic clock, so setting the date changes none.
using Clock = std::chrono::steady_clock;
using Instant = Clock::time_point;
using Duration = Clock::duration;

// For people: "250ms", "10s".
std::string to_string(Duration duration);

// Polls `holds` until it does or `patience` runs out. Blocks.
bool wait_until(Duration patience, const std::function<bool()>& holds);

// The date, for records only.
std::int64_t unix_milliseconds();
std::string to_rfc3339(std::int64_t unix_milliseconds);

}  // namespace sublet
