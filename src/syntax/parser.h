#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "syntax/tree.h"

namespace sublet {

inline constexpr std::size_t kDeepestNesting = 64;
inline constexpr std::int64_t kMostValues = 2'000'000;
inline constexpr Bytes kMostCopiedByAliases = 16_MiB;

// Reads YAML or JSON, in UTF-8 or UTF-16, with aliases and merge keys resolved. Empty documents are left out.
// `file` is the name that errors give.
Result<std::vector<Tree>> parse_documents(std::string_view text, std::string_view file);

// For input that must be exactly one document.
Result<Tree> parse_document(std::string_view text, std::string_view file);

// Takes a document, or an item of a document's `items` together with what has been read of that document.
using PieceTaker = std::function<void(const Tree& piece, const Tree* list)>;

// For YAML of any length: each item goes to `take` as it ends, and is left out of its document. The limits apply to
// each piece. `read` fills what it can of a buffer, and gives 0 at the end.
Result<> stream_documents(const std::function<Result<std::size_t>(std::span<char>)>& read, std::string_view file,
                          const PieceTaker& take);

}  // namespace sublet
