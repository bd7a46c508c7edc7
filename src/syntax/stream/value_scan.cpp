#include "syntax/stream/value_scan.h"

#include <cstring>

namespace sublet {

bool ValueScan::advance(std::string_view text) {
  const char* const start = text.data();
  const char* const end = text.data() + text.size();
  const char* next = start + length;
  bool has_ended = false;
  while (next < end && !has_ended) {
    if (in_string) {
      const auto* quote = static_cast<const char*>(std::memchr(next, '"', static_cast<std::size_t>(end - next)));
      next = quote != nullptr ? quote + 1 : end;
      if (quote == nullptr) break;
      const char* slashes = quote;
      while (slashes[-1] == '\\') --slashes;
      in_string = (quote - slashes) % 2 == 1;
      has_ended = !in_string && depth == 0;
      continue;
    }
    const char letter = *next;
    if (depth == 0 && (letter == ',' || letter == '}' || letter == ']')) {
      has_ended = true;
      break;
    }
    ++next;
    switch (letter) {
      case '"': in_string = true; break;
      case '\n': ++lines; break;
      case '{':
      case '[': ++depth; break;
      case '}':
      case ']': has_ended = --depth == 0; break;
      default: break;
    }
  }
  length = static_cast<std::size_t>(next - start);
  return has_ended;
}

}  // namespace sublet
