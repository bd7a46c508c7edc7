#include "descheduler/plan/scheduling.h"

#include <algorithm>

#include "base/text.h"

namespace sublet::descheduler {
namespace {

bool compares(std::string_view found, std::string_view comparison, std::string_view bound) {
  const auto left = parse_integer(found);
  const auto right = parse_integer(bound);
  return left && right && (comparison == "Gt" ? *left > *right : comparison == "Lt" && *left < *right);
}

bool holds(const cluster::NodeTerm::Requirement& wanted, const cluster::Node& node) {
  const std::string* value = wanted.of_name ? &node.name : find_label(node.labels, wanted.key);
  const bool is_listed = value != nullptr && std::ranges::count(wanted.values, *value) > 0;
  if (wanted.comparison == "In") return is_listed;
  if (wanted.comparison == "NotIn") return !is_listed;
  if (wanted.comparison == "Exists") return value != nullptr;
  if (wanted.comparison == "DoesNotExist") return value == nullptr;
  return value != nullptr && wanted.values.size() == 1 && compares(*value, wanted.comparison, wanted.values.front());
}

bool meets(const cluster::NodeTerm& term, const cluster::Node& node) {
  return !term.requirements.empty() &&
         std::ranges::all_of(term.requirements, [&](const auto& wanted) { return holds(wanted, node); });
}

}  // namespace

bool tolerates(const cluster::Placement& pod, const cluster::Taint& taint) {
  return std::ranges::any_of(pod.tolerations, [&](const cluster::Toleration& given) {
    if (!given.effect.empty() && given.effect != taint.effect) return false;
    if (!given.key.empty() && given.key != taint.key) return false;
    if (given.comparison.empty() || given.comparison == "Equal") return given.value == taint.value;
    return given.comparison == "Exists" || compares(taint.value, given.comparison, given.value);
  });
}

bool tolerates(const cluster::Placement& pod, const cluster::Node& node) {
  return std::ranges::all_of(node.taints, [&](const cluster::Taint& taint) {
    return taint.effect == "PreferNoSchedule" || tolerates(pod, taint);
  });
}

bool selects(const cluster::Placement& pod, const cluster::Node& node) {
  return pod.node_selector.matches(node.labels) &&
         (!pod.required || std::ranges::any_of(*pod.required, [&](const auto& term) { return meets(term, node); }));
}

std::int64_t preference(const cluster::Placement& pod, const cluster::Node& node) {
  std::int64_t weight = 0;
  for (const cluster::NodeTerm& term : pod.preferred) weight += meets(term, node) ? term.weight : 0;
  return weight;
}

}  // namespace sublet::descheduler
