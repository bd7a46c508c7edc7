#include "syntax/source_text.h"

#include <iconv.h>

#include <charconv>
#include <cstdint>
#include <optional>

#include "base/text.h"
#include "syntax/stream/value_scan.h"

namespace sublet {
namespace {

// Text that cannot be converted is left for its parser to refuse.
std::string from_utf16(std::string_view text) {
  const char* encoding = utf16_encoding(text);
  if (encoding == nullptr) return std::string(text);
  std::string rest(text);
  std::string converted;
  return convert_utf16(encoding, rest, converted) && rest.empty() ? converted : std::string(text);
}

// Joining files leaves one at the start of a line.
std::string without_byte_order_marks(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
    const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
    plain += line;
    text.remove_prefix(line.size());
  }
  return plain;
}

std::string separate_objects(std::string_view json) {
  std::string separated;
  for (std::size_t start = 0; (start = json.find('{')) != std::string_view::npos;) {
    const bool follows_another = !separated.empty() && trim(json.substr(0, start)).empty();
    separated += json.substr(0, start);
    if (follows_another) separated += separated.ends_with('\n') ? "--- " : "\n--- ";
    ValueScan scan;
    scan.advance(json.substr(start));
    separated += json.substr(start, scan.length);
    json.remove_prefix(start + scan.length);
  }
  return separated += json;
}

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

const char* utf16_encoding(std::string_view start) {
  return start.starts_with("\xff\xfe") ? "UTF-16LE" : start.starts_with("\xfe\xff") ? "UTF-16BE" : nullptr;
}

Result<> convert_utf16(const char* encoding, std::string& bytes, std::string& text) {
  iconv_t converter = ::iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) return fail("UTF-16 cannot be read here; save it as UTF-8");
  std::size_t unread = bytes.size();
  std::size_t room = 2 * unread;
  text.resize(text.size() + room);
  char* in = bytes.data();
  char* out = text.data() + text.size() - room;
  const bool is_broken = ::iconv(converter, &in, &unread, &out, &room) == SIZE_MAX && errno == EILSEQ;
  ::iconv_close(converter);
  text.resize(text.size() - room);
  bytes.erase(0, bytes.size() - unread);
  return is_broken ? fail("{}", kBrokenUtf16) : Result<>();
}

std::string to_plain_text(std::string_view text) { return without_byte_order_marks(from_utf16(text)); }

std::string to_yaml_source(std::string_view text) {
  std::string source = to_plain_text(text);
  return trim(source).starts_with('{') ? separate_objects(join_surrogate_pairs(source)) : source;
}

}  // namespace sublet
