#include "kube/encoding.h"

#include <fmt/core.h>

#include <cstdint>

#include "base/text.h"

namespace sublet::kube {
namespace {

constexpr std::string_view kBase64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

}  // namespace

std::string url_escape(std::string_view text) {
  std::string escaped;
  for (const char& letter : text) {
    if (is_alphanumeric_or({&letter, 1}, "-._~")) {
      escaped += letter;
    } else {
      escaped += fmt::format("%{:02X}", static_cast<unsigned char>(letter));
    }
  }
  return escaped;
}

std::string to_base64(std::string_view bytes) {
  std::string text;
  std::uint32_t bits = 0;
  int count = 0;
  for (const char byte : bytes) {
    bits = bits << 8 | static_cast<unsigned char>(byte);
    for (count += 8; count >= 6; count -= 6) text += kBase64[bits >> (count - 6) & 63];
  }
  if (count > 0) text += kBase64[bits << (6 - count) & 63];
  text.append((4 - text.size() % 4) % 4, '=');
  return text;
}

std::optional<std::string> from_base64(std::string_view text) {
  std::string bytes;
  std::uint32_t bits = 0;
  int count = 0;
  for (const char letter : text.substr(0, text.find_last_not_of("= \t\r\n") + 1)) {
    if (trim({&letter, 1}).empty()) continue;
    const std::size_t value = kBase64.find(letter);
    if (value == std::string_view::npos) return std::nullopt;
    bits = bits << 6 | static_cast<std::uint32_t>(value);
    for (count += 6; count >= 8; count -= 8) bytes += static_cast<char>(bits >> (count - 8));
  }
  return count == 6 ? std::nullopt : std::optional(bytes);
}

std::string abridge(std::string_view text, std::size_t most) {
  constexpr std::string_view kMark = "...";
  constexpr std::size_t kLongestCharacter = 4;
  std::string shown = printable(text.substr(0, most + kLongestCharacter));
  if (shown.size() <= most) return shown;
  std::size_t end = most - kMark.size();
  while (end > 0 && (shown[end] & 0xc0) == 0x80) --end;
  return shown.erase(end).append(kMark);
}

}  // namespace sublet::kube
