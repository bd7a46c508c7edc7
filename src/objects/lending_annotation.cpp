#include "objects/lending_annotation.h"

#include "syntax/json.h"
#include "syntax/printer.h"

namespace sublet {
namespace {

constexpr ByNameSet<std::string_view> kClaimKeys{{"before", "reclaimedBefore"}};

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
  for (const NameSet names : kNameSets) {
    if (const Tree& before = tree[kClaimKeys[names]]; !before.is_null()) claim[names] = amounts_in(before);
  }
  if (claim == Claim{}) claim[NameSet::batch] = Resources{};
  return claim;
}

std::optional<std::string> to_annotation(const Claim& claim) {
  if (claim == Claim{}) return std::nullopt;
  Tree tree = Tree::map({{"version", std::int64_t{claim[NameSet::reclaimed] ? 2 : 1}}});
  for (const NameSet names : kNameSets) {
    if (claim[names]) tree.add(kClaimKeys[names], tree_of(*claim[names]));
  }
  std::string json = to_json_line(tree);
  json.pop_back();
  return json;
}

}  // namespace sublet
