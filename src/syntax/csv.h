#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace sublet {

// Records of UTF-8 text, separated by the first comma, semicolon or tab of the heading.
class CsvReader {
 public:
  explicit CsvReader(std::string_view text) : rest_(text) {}

  // The trimmed cells of the next record that is neither empty nor a comment. False at the end.
  Result<bool> next(std::vector<std::string>& cells);
  // Where that record began.
  [[nodiscard]] std::int64_t line() const { return line_; }

 private:
  Result<> read_record(std::vector<std::string>& cells);

  std::string_view rest_;
  std::string_view separators_ = ",;\t";
  std::int64_t line_ = 0;
  std::int64_t next_line_ = 1;
};

}  // namespace sublet
