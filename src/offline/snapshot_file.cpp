#include "offline/snapshot_file.h"

#include "base/hash.h"
#include "base/text.h"
#include "syntax/parser.h"
#include "syntax/printer.h"

namespace sublet::offline {
namespace {

// An edit to the objects would not reach the round, and one to the round could break what the strategies rely on.
std::int64_t checksum_of(const Tree& items, const Tree& round) {
  return fnv1a(to_json_line(items) + to_json_line(round));
}

}  // namespace

Tree snapshot_document(Tree items, Tree round, std::string_view release) {
  const bool has_round = !round.is_null();
  Tree about = Tree::map(
      {{"version", has_round ? kSnapshotVersion : 1}, {"time", to_rfc3339(unix_milliseconds())}, {"sublet", release}});
  if (has_round) about.add("checksum", checksum_of(items, round));
  Tree list = Tree::map({{"apiVersion", "v1"}, {"kind", "List"}, {"snapshot", about}});
  list.add("items", std::move(items));
  if (has_round) list.add("round", std::move(round));
  return list;
}

Result<std::optional<SavedRound>> read_saved_round(const Input& input) {
  const auto list = parse_document(input.text, input.file);
  if (!list || (*list)["snapshot"]["version"].integer() != kSnapshotVersion) return std::nullopt;
  const Tree& round = (*list)["round"];
  if ((*list)["snapshot"]["checksum"].integer() != checksum_of((*list)["items"], round)) {
    return fail("{} has been edited, so its objects are planned, and not the agent's round", printable(input.file));
  }
  RoundInput recorded = read_round(round["input"]);
  if (recorded.snapshot.node.memory.empty() || !std::ranges::is_sorted(recorded.snapshot.pods, {}, &Pod::name)) {
    return fail("{} has a round that no agent makes, so its objects are planned", printable(input.file));
  }
  return SavedRound{std::move(recorded), round["cgroupVersion"].integer() == 1 ? 1 : 2, round["plan"],
                    (*list)["snapshot"]["sublet"].text};
}

}  // namespace sublet::offline
