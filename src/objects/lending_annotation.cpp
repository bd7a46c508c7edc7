#include "objects/lending_annotation.h"

#include "syntax/json.h"
#include "syntax/printer.h"

namespace sublet {
namespace {

constexpr std::string_view kBatch = "before";
constexpr std::string_view kReclaimed = "reclaimedBefore";

Resources amounts_in(const Tree& tree) {
  return {tree["cpuMilli"].amount<Millicores>(), tree["memoryBytes"].amount<Bytes>()};
}

Tree tree_of(const Resources& amounts) {
  return Tree::map({{"cpuMilli", amounts.cpu}, {"memoryBytes", amounts.memory}});
}

}  // namespace

Claim read_claim(std::string_view annotation) {
  const Tree tree = parse_json(annotation).value_or(Tree());
  Claim claim;
  if (!tree[kReclaimed].is_null()) claim.reclaimed = amounts_in(tree[kReclaimed]);
  if (!tree[kBatch].is_null() || !claim.reclaimed) claim.batch = amounts_in(tree[kBatch]);
  return claim;
}

std::optional<std::string> to_annotation(const Claim& claim) {
  if (claim == Claim{}) return std::nullopt;
  Tree tree = Tree::map({{"version", std::int64_t{claim.reclaimed ? 2 : 1}}});
  if (claim.batch) tree.add(kBatch, tree_of(*claim.batch));
  if (claim.reclaimed) tree.add(kReclaimed, tree_of(*claim.reclaimed));
  std::string json = to_json_line(tree);
  json.pop_back();
  return json;
}

}  // namespace sublet
