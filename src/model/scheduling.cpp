#include "model/scheduling.h"

#include <algorithm>

#include "base/text.h"

namespace sublet::scheduling {
namespace {

bool compares(std::string_view found, std::string_view comparison, std::string_view bound) {
  const auto left = parse_integer(found);
  const auto right = parse_integer(bound);
  return left && right && (comparison == "Gt" ? *left > *right : comparison == "Lt" && *left < *right);
}

bool holds(const NodeTerm::Requirement& wanted, const std::string& node, const Labels& labels) {
  const std::string* value = wanted.of_name ? &node : find_label(labels, wanted.key);
  const bool is_listed = value != nullptr && std::ranges::count(wanted.values, *value) > 0;
  if (wanted.comparison == "In") return is_listed;
  if (wanted.comparison == "NotIn") return !is_listed;
  if (wanted.comparison == "Exists") return value != nullptr;
  if (wanted.comparison == "DoesNotExist") return value == nullptr;
  return value != nullptr && wanted.values.size() == 1 && compares(*value, wanted.comparison, wanted.values.front());
}

bool meets(const NodeTerm& term, const std::string& node, const Labels& labels) {
  return !term.requirements.empty() &&
         std::ranges::all_of(term.requirements, [&](const auto& wanted) { return holds(wanted, node, labels); });
}

}  // namespace

bool tolerates(const Placement& pod, const Taint& taint) {
  return std::ranges::any_of(pod.tolerations, [&](const Toleration& given) {
    if (!given.effect.empty() && given.effect != taint.effect) return false;
    if (!given.key.empty() && given.key != taint.key) return false;
    if (given.comparison.empty() || given.comparison == "Equal") return given.value == taint.value;
    return given.comparison == "Exists" || compares(taint.value, given.comparison, given.value);
  });
}

bool tolerates(const Placement& pod, const std::vector<Taint>& taints) {
  return std::ranges::all_of(
      taints, [&](const Taint& taint) { return taint.effect == "PreferNoSchedule" || tolerates(pod, taint); });
}

bool selects(const Placement& pod, const std::string& node, const Labels& labels) {
  return pod.node_selector.matches(labels) &&
         (!pod.required ||
          std::ranges::any_of(*pod.required, [&](const auto& term) { return meets(term, node, labels); }));
}

std::int64_t preference(const Placement& pod, const std::string& node, const Labels& labels) {
  std::int64_t weight = 0;
  for (const NodeTerm& term : pod.preferred) weight += meets(term, node, labels) ? term.weight : 0;
  return weight;
}

}  // namespace sublet::scheduling
