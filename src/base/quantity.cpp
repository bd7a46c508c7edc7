#include "base/quantity.h"

#include <algorithm>
#include <cctype>
#include <optional>

#include "base/text.h"

namespace sublet {
namespace {

// digits * 10^exponent, and the text that follows it.
struct Number {
  __int128 digits = 0;
  std::int64_t exponent = 0;
  bool negative = false;
  std::string_view text;
  std::string_view suffix;
};

std::optional<Number> parse_number(std::string_view text) {
  constexpr std::int64_t kPrecision = 1'000'000'000'000'000'000;
  Number number{.negative = text.starts_with('-')};
  std::size_t at = number.negative || text.starts_with('+') ? 1 : 0;
  bool any_digit = false;
  bool in_fraction = false;
  bool cut_short = false;
  for (; at < text.size(); ++at) {
    if (text[at] == '.' && !in_fraction) {
      in_fraction = true;
      continue;
    }
    if (text[at] < '0' || text[at] > '9') break;
    any_digit = true;
    if (number.digits < kPrecision) {
      number.digits = number.digits * 10 + (text[at] - '0');
      if (in_fraction) --number.exponent;
    } else {
      cut_short = cut_short || text[at] != '0';
      if (!in_fraction) ++number.exponent;
    }
  }
  if (!any_digit) return std::nullopt;
  if (cut_short) ++number.digits;
  number.text = text.substr(0, at);
  number.suffix = text.substr(at);
  return number;
}

// The number times 10^shift, rounded up; nothing when that does not fit.
std::optional<std::int64_t> round_up(const Number& number, std::int64_t shift) {
  constexpr auto kLargest = std::numeric_limits<std::int64_t>::max();
  __int128 value = number.digits;
  std::int64_t exponent = number.exponent + shift;
  for (; exponent > 0 && value > 0 && value <= kLargest; --exponent) value *= 10;
  for (; exponent < 0 && value > 1; ++exponent) value = (value + 9) / 10;
  if (value > kLargest) return std::nullopt;
  return static_cast<std::int64_t>(value);
}

bool apply_suffix(Number& number) {
  const std::string_view suffix = number.suffix;
  if (suffix.empty()) return true;
  if (const std::size_t at = std::string_view("KMGTPE").find(suffix[0]); at < 6 && suffix.substr(1) == "i") {
    number.digits <<= 10 * (at + 1);
    return true;
  }
  if (suffix.size() == 1) {
    const std::size_t at = std::string_view("num kMGTPE").find(suffix[0]);
    if (at == std::string_view::npos || suffix == " ") return false;
    number.exponent += 3 * (static_cast<std::int64_t>(at) - 3);
    return true;
  }
  if (suffix[0] != 'e' && suffix[0] != 'E') return false;
  const auto exponent = parse_integer(suffix.substr(suffix[1] == '+' ? 2 : 1));
  if (exponent) number.exponent += std::clamp<std::int64_t>(*exponent, -1000, 1000);
  return exponent.has_value();
}

std::string memory_hint(std::string_view text) {
  if (const auto number = parse_number(text); number && !trim(number->suffix).empty()) {
    const auto unit = static_cast<char>(std::toupper(static_cast<unsigned char>(trim(number->suffix)[0])));
    if (std::string_view("KMGT").contains(unit)) {
      return fmt::format("did you mean {}?", quote(fmt::format("{}{}i", number->text, unit)));
    }
  }
  return R"(write it like "512Mi" or "2Gi")";
}

std::unexpected<Error> not_memory(std::string_view text) {
  return fail("{} is not an amount of memory; {}", quote(text), memory_hint(text));
}

std::unexpected<Error> not_cpu(std::string_view text) {
  return fail(R"({} is not an amount of CPU; write cores like "2" or millicores like "500m")", quote(text));
}

Result<std::int64_t> parse_quantity(std::string_view text, int shift, std::unexpected<Error> (*bad)(std::string_view)) {
  auto number = parse_number(trim(text));
  if (!number || !apply_suffix(*number)) return bad(text);
  if (number->negative && number->digits != 0) return fail("{} is negative; write 0 or more", quote(text));
  const auto count = round_up(*number, shift);
  if (!count) return fail("{} is too large; check its unit", quote(text));
  return *count;
}

}  // namespace

Result<Millicores> parse_kubernetes_cpu(std::string_view text) {
  ASSIGN_OR_RETURN(const auto count, parse_quantity(text, 3, not_cpu));
  return Millicores{count};
}

Result<Bytes> parse_kubernetes_memory(std::string_view text) {
  ASSIGN_OR_RETURN(const auto count, parse_quantity(text, 0, not_memory));
  return Bytes{count};
}

Result<Millicores> parse_cpu(std::string_view text) {
  if (trim(text).find_last_of("ikMGTPE") == trim(text).size() - 1) return not_cpu(text);
  return parse_kubernetes_cpu(text);
}

Result<Bytes> parse_memory(std::string_view text) {
  if (trim(text).find_last_of("num") == trim(text).size() - 1) return not_memory(text);
  return parse_kubernetes_memory(text);
}

Result<BasisPoints> parse_percent(std::string_view text) {
  const auto number = parse_number(trim(text));
  if (number && number->suffix.empty() && number->text.size() < 20) {
    // 0.85 more likely stands for 85% than for 0.85%.
    const bool fraction = number->text.starts_with("0.");
    const auto meant = round_up(*number, fraction ? 4 : 2).value_or(0);
    return fail("{} has no unit; did you mean \"{}\"?", quote(text), BasisPoints{meant});
  }
  const auto count = number && trim(number->suffix) == "%" ? round_up(*number, 2) : std::nullopt;
  if (!count) return fail(R"({} is not a percentage; write it like "85%")", quote(text));
  return BasisPoints{number->negative ? -*count : *count};
}

Result<Duration> parse_duration(std::string_view text) {
  constexpr std::pair<std::string_view, Duration> kUnits[] = {{"ms", 1ms}, {"s", 1s}, {"m", 1min}, {"h", 1h}};
  constexpr Duration kLongest = 24h * 365;
  std::string_view rest = trim(text);
  if (rest == "0") return Duration{};
  if (parse_integer(rest)) return fail("{} has no unit; did you mean \"{}s\"?", quote(text), rest);
  Duration total{};
  do {
    const auto number = parse_number(rest);
    const auto* unit = std::ranges::find_if(
        kUnits, [&](const auto& candidate) { return number && number->suffix.starts_with(candidate.first); });
    if (unit == std::end(kUnits)) {
      return fail(R"({} is not a duration; write it like "500ms", "10s" or "2m")", quote(text));
    }
    if (number->negative) return fail("{} is negative; write 0s or more", quote(text));
    const auto thousandths = round_up(*number, 3);
    const Duration part(thousandths ? scale(*thousandths, unit->second.count(), 1000) : Duration::max().count());
    if (part > kLongest - total) return fail("{} is over a year; check its unit", quote(text));
    total += part;
    rest = number->suffix.substr(unit->first.size());
  } while (!rest.empty());
  return total;
}

}  // namespace sublet
