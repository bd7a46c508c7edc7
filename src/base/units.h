#pragma once

#include <fmt/core.h>

#include <compare>
#include <cstdint>
#include <limits>
#include <string>

namespace sublet {

// a * b / c, rounded toward zero, saturating where it would overflow.
constexpr std::int64_t scale(std::int64_t a, std::int64_t b, std::int64_t c) {
  using Limits = std::numeric_limits<std::int64_t>;
  const __int128 exact = static_cast<__int128>(a) * b / c;
  if (exact > Limits::max()) return Limits::max();
  if (exact < Limits::min()) return Limits::min();
  return static_cast<std::int64_t>(exact);
}

// Sums saturate, so that no input can wrap a total round.
template <class Unit>
struct Amount {
  std::int64_t count = 0;

  friend constexpr auto operator<=>(Amount, Amount) = default;
  friend constexpr Amount operator+(Amount a, Amount b) {
    using Limits = std::numeric_limits<std::int64_t>;
    std::int64_t sum = 0;
    if (__builtin_add_overflow(a.count, b.count, &sum)) return {b.count > 0 ? Limits::max() : Limits::min()};
    return {sum};
  }
  friend constexpr Amount operator-(Amount a, Amount b) { return a + b * -1; }
  friend constexpr Amount operator*(Amount a, std::int64_t factor) { return {scale(a.count, factor, 1)}; }
  friend constexpr Amount operator/(Amount a, std::int64_t divisor) { return {a.count / divisor}; }
  constexpr Amount& operator+=(Amount other) { return *this = *this + other; }
  constexpr Amount& operator-=(Amount other) { return *this = *this - other; }
};

using Bytes = Amount<struct BytesUnit>;
using Millicores = Amount<struct MillicoresUnit>;
using BasisPoints = Amount<struct BasisPointsUnit>;

constexpr Bytes operator""_KiB(unsigned long long n) { return {static_cast<std::int64_t>(n << 10)}; }
constexpr Bytes operator""_MiB(unsigned long long n) { return {static_cast<std::int64_t>(n << 20)}; }
constexpr Bytes operator""_GiB(unsigned long long n) { return {static_cast<std::int64_t>(n << 30)}; }
constexpr Millicores operator""_mcpu(unsigned long long n) { return {static_cast<std::int64_t>(n)}; }
constexpr BasisPoints operator""_pct(unsigned long long n) { return {static_cast<std::int64_t>(n * 100)}; }

template <class Unit>
constexpr Amount<Unit> share_of(Amount<Unit> whole, BasisPoints share) {
  return {scale(whole.count, share.count, (100_pct).count)};
}

template <class Unit>
constexpr BasisPoints ratio(Amount<Unit> part, Amount<Unit> whole) {
  return {whole.count > 0 ? scale(part.count, (100_pct).count, whole.count) : 0};
}

template <class Unit>
constexpr Amount<Unit> at_least_zero(Amount<Unit> amount) {
  return {amount.count > 0 ? amount.count : 0};
}

// For people, so rounded: "1.5Gi", "250m", "12.5%".
std::string to_string(Bytes bytes);
std::string to_string(Millicores cpu);
std::string to_string(BasisPoints share);
// For a sentence that does not name the resource: "1.5Gi of memory", "250m CPU".
std::string with_resource(Bytes bytes);
std::string with_resource(Millicores cpu);
// To the byte, as Kubernetes would write it.
std::string exactly(Bytes size);

}  // namespace sublet

template <class Unit>
struct fmt::formatter<sublet::Amount<Unit>> {
  constexpr auto parse(format_parse_context& context) { return context.begin(); }
  auto format(sublet::Amount<Unit> amount, format_context& context) const {
    return fmt::format_to(context.out(), "{}", sublet::to_string(amount));
  }
};
