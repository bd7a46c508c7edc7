#pragma once

#include <fmt/core.h>

#include <cerrno>
#include <expected>
#include <string>
#include <utility>

namespace sublet {

// Says what went wrong, where, and during what.
struct Error {
  std::string message;
  int code = 0;  // errno, when a system call failed.

  template <class... Args>
  [[nodiscard]] Error during(fmt::format_string<Args...> what, Args&&... args) const {
    return {fmt::format(what, std::forward<Args>(args)...) + ": " + message, code};
  }
};

template <class T = void>
using Result = std::expected<T, Error>;

template <class... Args>
std::unexpected<Error> fail(fmt::format_string<Args...> what, Args&&... args) {
  return std::unexpected(Error{fmt::format(what, std::forward<Args>(args)...)});
}

Error errno_error(int code);

// Appends the current errno's text to `what`.
template <class... Args>
std::unexpected<Error> fail_errno(fmt::format_string<Args...> what, Args&&... args) {
  return std::unexpected(errno_error(errno).during(what, std::forward<Args>(args)...));
}

}  // namespace sublet

#define RETURN_IF_FAILED(...) \
  if (const auto& checked_result = (__VA_ARGS__); !checked_result) return std::unexpected(checked_result.error())

// Gives a Result's value to `target`, which may be a declaration, or returns its error. It is several statements.
#define ASSIGN_OR_RETURN(target, ...) SUBLET_ASSIGN_OR_RETURN(SUBLET_NUMBERED(result_, __LINE__), target, __VA_ARGS__)

// NOLINTBEGIN(bugprone-macro-parentheses): a declaration cannot be put in parentheses.
#define SUBLET_ASSIGN_OR_RETURN(result, target, ...)              \
  auto result = (__VA_ARGS__);                                    \
  if (!result) return std::unexpected(std::move(result).error()); \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)
#define SUBLET_NUMBERED(name, number) SUBLET_JOINED(name, number)
#define SUBLET_JOINED(name, number) name##number
