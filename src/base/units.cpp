#include "base/units.h"

#include <array>
#include <cmath>

namespace sublet {
namespace {

std::string without_trailing_zeros(double number, int decimals) {
  std::string text = fmt::format("{:.{}f}", number, decimals);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.back() == '.') text.pop_back();
  return text;
}

}  // namespace

std::string to_string(Bytes bytes) {
  constexpr std::array kSuffixes = {"B", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"};
  auto number = static_cast<double>(bytes.count);
  std::size_t suffix = 0;
  for (; std::abs(number) >= 1024; ++suffix) number /= 1024;
  return without_trailing_zeros(number, std::abs(number) < 10 ? 2 : 1) + kSuffixes.at(suffix);
}

std::string exactly(Bytes size) {
  std::string_view unit;
  for (const std::string_view larger : {"Ki", "Mi", "Gi", "Ti"}) {
    if (size == Bytes{} || size.count % 1024 != 0) break;
    size = size / 1024;
    unit = larger;
  }
  return fmt::format("{}{}", size.count, unit);
}

std::string to_string(Millicores cpu) {
  return cpu.count % 1000 == 0 ? fmt::format("{}", cpu.count / 1000) : fmt::format("{}m", cpu.count);
}

std::string with_resource(Bytes bytes) { return to_string(bytes) + " of memory"; }

std::string with_resource(Millicores cpu) { return to_string(cpu) + " CPU"; }

std::string to_string(BasisPoints share) {
  return without_trailing_zeros(static_cast<double>(share.count) / 100, 2) + '%';
}

}  // namespace sublet
