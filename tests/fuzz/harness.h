#pragma once

#include <stdexcept>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "syntax/printer.h"

// What the targets share.
namespace sublet::fuzz {

// Between the files of an input that holds several.
inline constexpr char kNextPart = '\f';

inline void require(bool holds, std::string_view invariant, std::string_view seen = "") {
  if (!holds) throw std::logic_error(fmt::format("it is not so that {}: {}", invariant, printable(seen)));
}

inline void require_same(std::string_view one, std::string_view other, std::string_view invariant) {
  if (one != other) require(false, invariant, fmt::format("{} against {}", one, other));
}

inline void require_printable(std::string_view message) {
  require(!message.empty(), "an error says something");
  for (const std::string_view line : split(message, '\n')) require(printable(line) == line, "it is printable", line);
}

// Input may be refused, but only with an error that is fit for a terminal.
template <class T>
bool accepted(const Result<T>& result) {
  if (!result) require_printable(result.error().message);
  return result.has_value();
}

template <class T>
T must(Result<T> result) {
  if (!result) require(false, "it succeeds", result.error().message);
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

// Those that are missing are empty.
inline std::vector<std::string_view> parts_of(std::string_view input, std::size_t at_least) {
  std::vector<std::string_view> parts = split(input, kNextPart);
  if (parts.size() < at_least) parts.resize(at_least, "");
  return parts;
}

// Up to 17 pieces, none empty. The input decides where, so that a finding can be repeated.
inline std::vector<std::string_view> pieces_of(std::string_view input) {
  std::vector<std::string_view> pieces;
  for (std::size_t draw = std::hash<std::string_view>{}(input); !input.empty(); draw = draw * 31 + 7) {
    const std::size_t most = pieces.size() % 2 == 0 ? input.size() / 4 + 1 : 3;
    pieces.push_back(input.substr(0, pieces.size() < 16 ? 1 + (draw >> 16) % most : input.size()));
    input.remove_prefix(pieces.back().size());
  }
  return pieces;
}

}  // namespace sublet::fuzz
