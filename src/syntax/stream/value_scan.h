#pragma once

#include <string_view>

namespace sublet {

// Finds where a JSON value ends, without parsing it.
struct ValueScan {
  std::size_t length = 0;
  int depth = 0;
  int lines = 0;
  bool in_string = false;

  // True once the value has ended. Until then, it may be called again with more of the same text.
  bool advance(std::string_view text);
};

}  // namespace sublet
