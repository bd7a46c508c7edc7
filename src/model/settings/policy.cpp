#include "model/settings/policy.h"

#include <algorithm>

#include "base/text.h"

namespace sublet {

bool selects(const std::vector<std::string>& namespaces, const Selector& selector, const Pod& pod) {
  if (!namespaces.empty() && std::ranges::count(namespaces, pod.name.space) == 0) return false;
  return pod.labels ? selector.matches(*pod.labels) : selector.matches({});
}

bool PodRule::selects(const Pod& pod) const {
  return only ? pod.name == *only : sublet::selects(namespaces, selector, pod);
}

const LatencyObjective* objective_of(const Pod& pod, const Policy& policy) {
  const LatencyObjective* strongest = nullptr;
  for (const PodRule& rule : policy.pod_rules) {
    if (rule.latency && !pod.is_batch() && rule.selects(pod)) strongest = &*rule.latency;
  }
  return strongest;
}

std::string Policy::source_of(std::string_view section) const {
  const auto origin = origins.find(origins.contains(section) ? section : "");
  return "policy " + (origin != origins.end() ? origin->second : name);
}

std::string Policy::names_for(const Pod& pod) const {
  std::vector<std::string_view> names = split(name, ',');
  for (const PodRule& rule : pod_rules) {
    if (!rule.selects(pod)) std::erase(names, rule.policy);
  }
  return join(names, ",");
}

Policy guard_from(const Policy& last) {
  return {.name = last.name,
          .lending = {.enabled = false},
          .batch_priority = last.batch_priority,
          .memory = last.memory,
          .eviction = {.reads_annotations = last.eviction.reads_annotations},
          .classes = last.classes,
          .pod_rules = last.pod_rules,
          .settings = last.settings.outliving_policy(),
          .specs = last.specs};
}

Pod under_policy(Pod pod, const Policy& policy) {
  if (pod.qos_class) pod.pod_class = classify(pod, policy.classes);
  bool exempt = false;
  for (const PodRule& rule : policy.pod_rules) {
    if (!rule.selects(pod)) continue;
    if (rule.overrides.batch_priority) pod.overrides.batch_priority = rule.overrides.batch_priority;
    if (rule.overrides.longest_grace) pod.overrides.longest_grace = rule.overrides.longest_grace;
    if (rule.overrides.is_protected) pod.overrides.is_protected = rule.overrides.is_protected;
    pod.overrides.keeps_requests = rule.keeps_requests.value_or(pod.overrides.keeps_requests);
    exempt = rule.exempt.value_or(exempt);
  }
  if (exempt) {
    pod.pod_class = PodClass::system;
    pod.overrides.is_protected = true;
    pod.overrides.is_exempt = true;
  }
  // One that has been given hours to stop frees nothing soon. Evicting it again shortens them.
  if (pod.deleting && pod.deletion_grace <= longest_wait_for(pod, policy)) pod.ending = Ending::terminating;
  return pod;
}

Duration longest_wait_for(const Pod& pod, const Policy& policy) {
  return std::max<Duration>(pod.overrides.longest_grace.value_or(policy.memory.grace_period), 1min);
}

}  // namespace sublet
