#include "model/selector.h"

#include <algorithm>

namespace sublet {

bool Selector::matches(const Labels& labels) const {
  return std::ranges::all_of(requirements, [&](const Requirement& wanted) {
    const auto label = std::ranges::find(labels, wanted.key, &Labels::value_type::first);
    const bool holds =
        label != labels.end() && (wanted.values.empty() || std::ranges::count(wanted.values, label->second) > 0);
    return holds != wanted.negated;
  });
}

}  // namespace sublet
