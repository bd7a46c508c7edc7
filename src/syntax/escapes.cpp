#include "syntax/escapes.h"

#include <fmt/core.h>

#include <charconv>
#include <cstdint>
#include <optional>

namespace sublet {
namespace {

std::optional<char32_t> escaped_unit(std::string_view text) {
  std::uint32_t unit = 0;
  if (text.size() < 6 || !text.starts_with("\\u")) return std::nullopt;
  if (std::from_chars(text.data() + 2, text.data() + 6, unit, 16).ptr != text.data() + 6) return std::nullopt;
  return unit;
}

}  // namespace

std::string join_surrogate_pairs(std::string_view json) {
  std::string joined;
  for (std::size_t at = json.find('\\'); at != std::string_view::npos; at = json.find('\\')) {
    joined += json.substr(0, at);
    json.remove_prefix(at);
    const char32_t high = escaped_unit(json).value_or(0);
    const char32_t low = high >> 10 == 0x36 ? escaped_unit(json.substr(6)).value_or(0) : 0;
    const bool pair = low >> 10 == 0x37;
    joined += pair ? fmt::format("\\U{:08x}", 0x10000 + ((high & 0x3ff) << 10 | (low & 0x3ff)))
                   : std::string(json.substr(0, 2));
    json.remove_prefix(std::min<std::size_t>(pair ? 12 : 2, json.size()));
  }
  return joined += json;
}

}  // namespace sublet
