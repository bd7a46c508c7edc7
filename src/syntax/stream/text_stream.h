#pragma once

#include <string>

#include "base/error.h"

namespace sublet {

// A file or a pipe as UTF-8, a piece at a time. UTF-16 is converted, and a leading byte order mark is dropped.
class TextStream {
 public:
  explicit TextStream(int descriptor) : descriptor_(descriptor) {}

  // Appends some more. False at the end.
  Result<bool> extend(std::string& text);

 private:
  Result<bool> read_into(std::string& bytes) const;

  int descriptor_;
  bool has_started_ = false;
  const char* encoding_ = nullptr;  // Of UTF-16.
  std::string unconverted_;
};

}  // namespace sublet
