#pragma once

#include "base/time.h"
#include "model/selector.h"
#include "syntax/tree.h"

namespace sublet {

// Of translated policies. Those that select by label count down from theirs.
inline constexpr std::int64_t kClusterPriority = -3000;
inline constexpr std::int64_t kSelectorPriority = -2000;
inline constexpr std::int64_t kNamedNodePriority = -1000;
inline constexpr std::size_t kMostSelectors = kSelectorPriority - kClusterPriority;

struct PolicyHead {
  std::string name;  // Any text. It is made into a valid name that no other text gives.
  std::int64_t priority = kClusterPriority;
  Selector nodes;
  std::vector<std::string> node_names;
};

Tree policy_document(const PolicyHead& head, const Tree& spec);

// Puts the entries of `over` in the map `base`, at any depth. A null says nothing.
void lay_over(Tree& base, const Tree& over);
Tree laid_over(Tree base, const Tree& over);

// As a policy spells them, with nothing rounded.
Tree written(BasisPoints share);
Tree written(Bytes bytes);
Tree written(Duration duration);
// So many of `unit`, or a null.
inline Tree written(std::optional<std::int64_t> count, auto unit) { return count ? written(unit * *count) : Tree(); }

inline Tree without_nulls(const Tree& map) { return laid_over(Tree::map(), map); }
inline Tree off() { return Tree::map({{"enabled", false}}); }

}  // namespace sublet
