#include "agent/views/audit.h"

#include <algorithm>

#include "agent/views/report.h"
#include "base/text.h"
#include "state/db/journal.h"

namespace sublet::agent {

Result<Tree> search_audit(const std::string& journal_path, const Tree& request, std::int64_t most) {
  ASSIGN_OR_RETURN(auto journal, Journal::open_to_read(journal_path));
  const auto limit = std::clamp<std::int64_t>(parse_integer(request["limit"].text).value_or(most), 1, most);
  ASSIGN_OR_RETURN(const auto found, journal.latest_audit(limit + 1, {request["pod"].text, request["action"].text,
                                                                      parse_integer(request["sinceMs"].text),
                                                                      parse_integer(request["untilMs"].text)}));
  const bool has_more = std::ssize(found) > limit;
  Tree result = Tree::map({{"entries", Tree::list()}, {"more", has_more}});
  for (const AuditEntry& entry : std::span(found).subspan(has_more ? 1 : 0))
    result.at("entries").push(audit_document(entry));
  return result;
}

}  // namespace sublet::agent
