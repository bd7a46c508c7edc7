#pragma once

#include <string>
#include <string_view>

#include "base/error.h"

namespace sublet {

inline constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
inline constexpr std::string_view kBrokenUtf16 = "not valid UTF-16; save it as UTF-8";

// Null unless `start` has one of UTF-16's byte order marks.
const char* utf16_encoding(std::string_view start);
// Takes the whole characters out of `bytes`, and appends them to `text` as UTF-8.
Result<> convert_utf16(const char* encoding, std::string& bytes, std::string& text);

// UTF-8 with no byte order mark, from that or UTF-16.
std::string to_plain_text(std::string_view text);

// JSON escapes a character beyond U+FFFF as a surrogate pair, which YAML refuses. This makes such JSON valid YAML.
std::string join_surrogate_pairs(std::string_view json);

// Rewrites what people save, and kubectl takes, as text that libyaml takes: UTF-16, byte order marks, JSON's
// surrogate pairs, and JSON objects one after another. Text that it cannot repair is left for the parser to refuse.
std::string to_yaml_source(std::string_view text);

}  // namespace sublet
