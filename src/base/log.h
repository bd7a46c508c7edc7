#pragma once

#include <fmt/core.h>

#include <string_view>
#include <utility>

namespace sublet::log {

enum class Level { info, warning, error };

// One line on stderr, made printable.
void write(Level level, std::string_view message);

// An error can list several faults, one to a line.
void write_lines(Level level, std::string_view message);

// While one lives, lines carry the time and go out through a thread of their own. When nobody reads stderr,
// the oldest are dropped and no caller waits.
class InBackground {
 public:
  InBackground();
  InBackground(const InBackground&) = delete;
  InBackground& operator=(const InBackground&) = delete;
  ~InBackground();
};

template <class... Args>
void info(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::info, fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
void warning(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::warning, fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
void error(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::error, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace sublet::log
