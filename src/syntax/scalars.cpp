#include "syntax/scalars.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/text.h"

namespace sublet {
namespace {

template <class Number, class... Base>
std::optional<Number> whole_text_as(std::string_view text, Base... base) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, base...);
  return error == std::errc{} && end == text.end() ? std::optional(number) : std::nullopt;
}

std::optional<std::int64_t> without_sign(std::string_view digits) {
  constexpr std::pair<std::string_view, int> kBases[] = {{"0x", 16}, {"0X", 16}, {"0o", 8}, {"0O", 8},
                                                         {"0b", 2},  {"0B", 2},  {"0", 8},  {"", 10}};
  const auto& [prefix, base] =
      *std::ranges::find_if(kBases, [&](const auto& each) { return digits.starts_with(each.first); });
  if (const auto exact = whole_text_as<std::uint64_t>(digits.substr(prefix.size()), base)) {
    return *exact <= INT64_MAX ? std::optional(static_cast<std::int64_t>(*exact)) : std::nullopt;
  }
  constexpr double kLastExact = 0x1p53;
  const auto real = whole_text_as<double>(digits);
  if (!real || std::signbit(*real) || *real > kLastExact || *real != std::trunc(*real)) return std::nullopt;
  return static_cast<std::int64_t>(*real);
}

}  // namespace

Tree::Kind kind_of_plain(std::string_view text) {
  constexpr std::string_view kNulls[] = {"", "~", "null", "Null", "NULL"};
  if (std::ranges::count(kNulls, text) > 0) return Tree::Kind::null;
  if (plain_boolean(text)) return Tree::Kind::boolean;
  return plain_integer(text) ? Tree::Kind::number : Tree::Kind::string;
}

std::optional<std::int64_t> plain_integer(std::string_view text) {
  if (text.find_first_of("+-.0123456789") != 0) return std::nullopt;
  if (!text.starts_with('0') && !text.starts_with("-0")) {
    if (const auto usual = parse_integer(text)) return usual;
  }
  const bool is_negative = text.starts_with('-');
  std::string digits(text.substr(is_negative || text.starts_with('+') ? 1 : 0));
  std::erase(digits, '_');
  const auto size = without_sign(digits);
  return size && is_negative ? -*size : size;
}

std::optional<bool> plain_boolean(std::string_view text) {
  constexpr std::string_view kTrue[] = {"true", "True", "TRUE", "yes", "Yes", "YES", "on", "On", "ON", "y", "Y"};
  constexpr std::string_view kFalse[] = {"false", "False", "FALSE", "no", "No", "NO", "off", "Off", "OFF", "n", "N"};
  if (std::ranges::count(kTrue, text) > 0) return true;
  return std::ranges::count(kFalse, text) > 0 ? std::optional(false) : std::nullopt;
}

bool needs_no_quotes(std::string_view text) {
  constexpr std::string_view kUnits[] = {"%", "ms", "s", "m", "Ki", "Mi", "Gi"};
  constexpr std::string_view kReserved[] = {"y", "n", "yes", "no", "on", "off", "true", "false", "null"};
  if (!is_alphanumeric_or(text, "./-_%")) return false;
  if (std::isdigit(text.front()) != 0) {
    return std::ranges::count(kUnits, text.substr(std::min(text.find_first_not_of("0123456789."), text.size()))) > 0;
  }
  const auto is_it = [&](std::string_view reserved) { return same_but_for_case(text, reserved); };
  return std::isalpha(text.front()) != 0 && std::ranges::none_of(kReserved, is_it);
}

}  // namespace sublet
