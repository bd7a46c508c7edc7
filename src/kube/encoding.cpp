#include "kube/encoding.h"

#include <curl/curl.h>
#include <openssl/evp.h>

#include <memory>
#include <vector>

#include "base/text.h"

namespace sublet::kube {

std::string url_escape(std::string_view text) {
  const std::unique_ptr<char, decltype(&curl_free)> escaped(
      curl_easy_escape(nullptr, std::string(text).c_str(), static_cast<int>(text.size())), curl_free);
  if (!escaped) throw std::bad_alloc();
  return escaped.get();
}

std::string to_base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()), reinterpret_cast<const unsigned char*>(bytes.data()),
                  static_cast<int>(bytes.size()));
  return text;
}

std::optional<std::string> from_base64(std::string_view text) {
  text = text.substr(0, text.find_last_not_of("= \t\r\n") + 1);
  std::vector<unsigned char> digits(text.begin(), text.end());
  std::erase_if(digits,
                [](unsigned char each) { return std::string_view(" \t\r\n").contains(static_cast<char>(each)); });
  // OpenSSL decodes whole groups of four, and counts the padding as bytes.
  const std::size_t count = digits.size();
  digits.resize((count + 3) / 4 * 4, '=');
  std::vector<unsigned char> bytes(digits.size());
  const int size = count > 0 ? EVP_DecodeBlock(bytes.data(), digits.data(), static_cast<int>(digits.size())) : 0;
  if (text.contains('=') || count % 4 == 1 || size != std::ssize(digits) / 4 * 3) return std::nullopt;
  return std::string(bytes.data(), bytes.data() + count * 3 / 4);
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
