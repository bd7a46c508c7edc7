#include "flags.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <iostream>
#include <memory>
#include <stdexcept>
#include <system_error>

namespace workload {

Flags::Flags(std::span<char*> arguments) {
  const auto separator = std::ranges::find(arguments, std::string_view("--"));
  unread_.assign(arguments.begin(), separator);
  if (separator != arguments.end()) operands_.assign(separator + 1, arguments.end());
}

bool Flags::present(std::string_view name) { return std::erase(unread_, name) > 0; }

std::optional<std::string> Flags::text(std::string_view name) {
  const auto flag = std::ranges::find(unread_, name);
  if (flag == unread_.end()) return std::nullopt;
  if (flag + 1 == unread_.end()) throw std::invalid_argument(fmt::format("{} needs a value", name));
  std::string value = *(flag + 1);
  unread_.erase(flag, flag + 2);
  return value;
}

std::optional<std::uint64_t> Flags::number(std::string_view name, std::uint64_t least, std::uint64_t most) {
  const auto digits = text(name);
  if (!digits) return std::nullopt;
  std::uint64_t value = 0;
  const char* const end = std::to_address(digits->end());
  const auto [stop, error] = std::from_chars(digits->data(), end, value);
  if (error != std::errc{} || stop != end || value < least || value > most) {
    throw std::invalid_argument(fmt::format("{} {} is not a whole number from {} to {}", name, *digits, least, most));
  }
  return value;
}

std::uint64_t Flags::required_number(std::string_view name, std::uint64_t least, std::uint64_t most) {
  const auto value = number(name, least, most);
  if (!value) throw std::invalid_argument(fmt::format("{} is required", name));
  return *value;
}

void Flags::finish() const {
  if (!unread_.empty()) throw std::invalid_argument(fmt::format("unexpected argument {}", unread_.front()));
}

void throw_errno(const char* doing) { throw std::system_error(errno, std::generic_category(), doing); }

void announce(std::string_view line) {
  fmt::print("{}\n", line);
  if (std::fflush(stdout) != 0) throw_errno("writing to stdout");
}

int run_main(std::span<char*> arguments, const char* usage, void (*body)(Flags&)) noexcept {
  try {
    Flags flags(arguments.subspan(1));
    body(flags);
    return 0;
  } catch (const std::invalid_argument& error) {
    std::cerr << arguments.front() << ": " << error.what() << "\nusage: " << usage << '\n';
    return 2;
  } catch (const std::exception& error) {
    std::cerr << arguments.front() << ": " << error.what() << '\n';
    return 1;
  }
}

}  // namespace workload
