#include "syntax/csv.h"

#include <algorithm>

#include "base/text.h"

namespace sublet {
namespace {

constexpr std::size_t kMostCells = 256;

}  // namespace

Result<> CsvReader::read_record(std::vector<std::string>& cells) {
  const bool is_comment = rest_.starts_with('#') || (line_ == 1 && rest_.starts_with("sep="));  // As for Excel.
  cells.assign(1, {});
  bool quoted = false;
  while (!rest_.empty()) {
    const char letter = rest_.front();
    rest_.remove_prefix(1);
    if (letter == '\r' && rest_.starts_with('\n')) continue;
    const bool ends_line = letter == '\n' || letter == '\r';
    if (ends_line) ++next_line_;
    if (ends_line && !quoted) break;
    if (is_comment) continue;
    if (letter == '"' && quoted && rest_.starts_with('"')) {
      rest_.remove_prefix(1);
      cells.back() += letter;
    } else if (letter == '"' && (quoted || trim(cells.back()).empty())) {
      quoted = !quoted;
    } else if (const auto which = separators_.find(letter); !quoted && which != std::string_view::npos) {
      if (cells.size() == kMostCells) return fail("more than {} columns", kMostCells);
      separators_ = separators_.substr(which, 1);
      cells.emplace_back();
    } else {
      cells.back() += letter;
    }
  }
  if (quoted) return fail("a quote is never closed");
  for (std::string& cell : cells) cell = std::string(trim(cell));
  return {};
}

Result<bool> CsvReader::next(std::vector<std::string>& cells) {
  while (!rest_.empty()) {
    line_ = next_line_;
    RETURN_IF_FAILED(read_record(cells));
    if (!std::ranges::all_of(cells, &std::string::empty)) return true;
  }
  return false;
}

}  // namespace sublet
