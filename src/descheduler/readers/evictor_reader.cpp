#include <algorithm>
#include <set>

#include "base/quantity.h"
#include "descheduler/readers/profile_reader.h"
#include "objects/selector_reader.h"

namespace sublet::descheduler {
namespace {

// Each name of the list, with the deprecated flag that does the same.
struct Switch {
  std::string_view name;
  std::string_view deprecated_flag;
  void (*apply)(Protections& protections);
};

constexpr Switch kLiftable[] = {
    {"PodsWithLocalStorage", "evictLocalStoragePods", [](Protections& rules) { rules.local_storage = false; }},
    {"DaemonSetPods", "evictDaemonSetPods", [](Protections& rules) { rules.daemon_sets = false; }},
    {"SystemCriticalPods", "evictSystemCriticalPods", [](Protections& rules) { rules.system_critical = false; }},
    {"FailedBarePods", "evictFailedBarePods",
     [](Protections& rules) { rules.bare_pods = Protections::BarePods::unless_failed; }},
};

constexpr Switch kAddable[] = {
    {"PodsWithPVC", "ignorePvcPods", [](Protections& rules) { rules.claims = true; }},
    {"PodsWithoutPDB", "ignorePodsWithoutPDB", [](Protections& rules) { rules.without_budget = true; }},
    {"PodsWithResourceClaims", "", [](Protections& rules) { rules.resource_claims = true; }},
};

void read_switches(const Field& arguments, std::string_view list, std::span<const Switch> switches,
                   Protections& rules) {
  const Field lists = arguments["podProtections"];
  std::vector<std::string_view> names;
  for (const Switch& each : switches) {
    names.push_back(each.name);
    if (each.deprecated_flag.empty() || !read_flag(arguments[each.deprecated_flag])) continue;
    each.apply(rules);
    if (!lists["defaultDisabled"].items().empty() || !lists["extraEnabled"].items().empty()) {
      arguments[each.deprecated_flag].fault(
          fmt::format("it cannot stand beside podProtections; add {} to {} instead", each.name, list));
    }
  }
  std::set<std::size_t> seen;
  for (const Field& item : lists[list].items()) {
    const auto chosen = item.required(names.front()).one_of(names);
    if (!chosen) continue;
    if (!seen.insert(*chosen).second) item.fault("given twice; remove one");
    switches[*chosen].apply(rules);
  }
}

}  // namespace

void read_priority_threshold(const Field& field, Protections& protections) {
  field.allow_only({"value", "name"});
  const std::string name = text_of(field["name"]);
  if (field["value"] && !name.empty()) field.fault("give value or name, not both");
  if (const auto value = field["value"].integer(INT32_MIN, kCriticalPriority)) {
    protections.priority_threshold = std::min(protections.priority_threshold, *value);
  }
  if (!name.empty()) protections.priority_classes.emplace(name, field["name"].where());
}

Protections read_default_evictor(const Field& arguments) {
  allow_arguments(arguments, {"nodeSelector", "labelSelector", "namespaceLabelSelector", "priorityThreshold", "nodeFit",
                              "minReplicas", "minPodAge", "noEvictionPolicy", "podProtections", "evictLocalStoragePods",
                              "evictDaemonSetPods", "evictSystemCriticalPods", "evictFailedBarePods", "ignorePvcPods",
                              "ignorePodsWithoutPDB"});
  Protections rules;
  const Field lists = arguments["podProtections"];
  lists.allow_only({"defaultDisabled", "extraEnabled", "config"});
  read_switches(arguments, "defaultDisabled", kLiftable, rules);
  read_switches(arguments, "extraEnabled", kAddable, rules);
  lists["config"].allow_only({"PodsWithPVC"});
  lists["config"]["PodsWithPVC"].allow_only({"protectedStorageClasses"});
  for (const Field& item : lists["config"]["PodsWithPVC"]["protectedStorageClasses"].items()) {
    item.allow_only({"name"});
    rules.storage_classes.push_back(item["name"].required("name: fast").text().value_or(""));
  }

  read_priority_threshold(arguments["priorityThreshold"], rules);
  rules.pods = read_selector(arguments["labelSelector"]);
  if (Selector wanted = read_selector(arguments["namespaceLabelSelector"]); !wanted.requirements.empty()) {
    rules.namespace_labels = std::move(wanted);
  }
  rules.least_replicas = read_count(arguments["minReplicas"]).value_or(0);
  rules.least_age = arguments["minPodAge"].parsed(parse_duration);
  if (const Field policy = arguments["noEvictionPolicy"]; !policy.tree().text.empty() || !policy.tree().is_scalar()) {
    rules.prefer_no_eviction = policy.one_of({"Preferred", "Mandatory"}) == 1;
  }
  rules.node_fit = read_flag(arguments["nodeFit"]);
  set_if_given(rules.destinations, arguments["nodeSelector"].parsed(parse_selector));
  return rules;
}

}  // namespace sublet::descheduler
