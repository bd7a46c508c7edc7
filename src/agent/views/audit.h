#pragma once

#include "base/error.h"
#include "syntax/tree.h"

namespace sublet::agent {

// So that an agent's memory stays small.
inline constexpr std::int64_t kMostEntriesInAnAnswer = 2000;

// What `sublet audit` prints, with no more than `most` entries. `request` may have "pod", "action", "sinceMs",
// "untilMs" and "limit". It reads the journal's file, whether or not an agent has that open.
Result<Tree> search_audit(const std::string& journal_path, const Tree& request, std::int64_t most);

}  // namespace sublet::agent
