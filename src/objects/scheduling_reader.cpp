#include "objects/scheduling_reader.h"

namespace sublet {
namespace {

scheduling::NodeTerm read_node_term(const Field& field) {
  scheduling::NodeTerm term;
  for (const bool of_name : {false, true}) {
    for (const Field& item : field[of_name ? "matchFields" : "matchExpressions"].items()) {
      term.requirements.push_back(
          {text_of(item["key"]), text_of(item["operator"]), read_texts(item["values"]), of_name});
    }
  }
  return term;
}

}  // namespace

scheduling::Placement read_node_rules(const Field& spec) {
  scheduling::Placement placement;
  for (const auto& [key, value] : spec["nodeSelector"].entries()) {
    placement.node_selector.requirements.push_back({key, {text_of(value)}});
  }
  const Field affinity = spec["affinity"]["nodeAffinity"];
  if (const Field required = affinity[kRequiredTerms]) {
    placement.required.emplace();
    for (const Field& term : required["nodeSelectorTerms"].items()) placement.required->push_back(read_node_term(term));
  }
  for (const Field& item : affinity["preferredDuringSchedulingIgnoredDuringExecution"].items()) {
    placement.preferred.push_back(read_node_term(item["preference"]));
    placement.preferred.back().weight = item["weight"].integer(0, 100).value_or(0);
  }
  for (const Field& item : spec["tolerations"].items()) {
    placement.tolerations.push_back(
        {text_of(item["key"]), text_of(item["operator"]), text_of(item["value"]), text_of(item["effect"])});
  }
  return placement;
}

std::vector<scheduling::Taint> read_taints(const Field& node) {
  std::vector<scheduling::Taint> taints;
  for (const Field& taint : node["spec"]["taints"].items()) {
    taints.push_back({text_of(taint["key"]), text_of(taint["value"]), text_of(taint["effect"])});
  }
  return taints;
}

}  // namespace sublet
