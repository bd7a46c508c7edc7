#pragma once

#include <string_view>
#include <vector>

#include "base/error.h"
#include "formats/tree.h"

namespace sublet::formats {

inline constexpr std::size_t kDeepestNesting = 64;
inline constexpr std::int64_t kMostValues = 2'000'000;
inline constexpr Bytes kMostCopiedByAliases = 16_MiB;

// Reads YAML or JSON, in UTF-8 or UTF-16, with aliases and merge keys resolved. Empty documents are left out.
// `file` is the name that errors give.
Result<std::vector<Tree>> parse_documents(std::string_view text, std::string_view file);

// For input that must be exactly one document.
Result<Tree> parse_document(std::string_view text, std::string_view file);

}  // namespace sublet::formats
