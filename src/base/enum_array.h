#pragma once

#include <array>

namespace sublet {

// A value for each member of an enum that counts from zero.
template <class Enum, class T, std::size_t kSize>
struct EnumArray {
  std::array<T, kSize> all;

  constexpr T& operator[](Enum key) { return all.at(static_cast<std::size_t>(key)); }
  constexpr const T& operator[](Enum key) const { return all.at(static_cast<std::size_t>(key)); }
  friend bool operator==(const EnumArray&, const EnumArray&) = default;
};

}  // namespace sublet
