#include "descheduler/plan/filter.h"

#include <algorithm>

#include "base/text.h"

namespace sublet::descheduler {
namespace {

using cluster::Pod;
using BarePods = Protections::BarePods;

// A claim that is missing, or has no class, may be of any.
bool has_protected_claim(const Filter& filter, const Pod& pod) {
  return std::ranges::any_of(pod.claims, [&](const std::string& name) {
    const Names& classes = filter.rules.storage_classes;
    const cluster::Claim* claim = cluster::find(filter.snapshot.claims, pod.space, name);
    return classes.empty() || claim == nullptr || claim->storage_class.empty() || lists(classes, claim->storage_class);
  });
}

}  // namespace

bool admits(const NameFilter& filter, std::string_view name) {
  return filter.include.empty() ? !lists(filter.exclude, name) : lists(filter.include, name);
}

bool has_owner_of(const Pod& pod, const Names& kinds) {
  return std::ranges::any_of(pod.spec->owners, [&](const cluster::Owner& owner) { return lists(kinds, owner.kind); });
}

Result<Filter> Filter::create(const Protections& rules, const cluster::Snapshot& snapshot, const Budgets& budgets) {
  std::int64_t threshold = rules.priority_threshold;
  for (const auto& [name, source] : rules.priority_classes) {
    const cluster::PriorityClass* named = cluster::find(snapshot.priority_classes, "", name);
    if (named == nullptr || named->value > kCriticalPriority) {
      return fail("{}: priorityThreshold.name: the PriorityClass {} {}", source, quote(name),
                  named == nullptr ? "does not exist" : "is above 2000000000");
    }
    threshold = std::min(threshold, named->value);
  }
  return Filter{rules, snapshot, budgets, threshold};
}

bool Filter::protects(const PodState& state, std::vector<std::string_view>* reasons) const {
  const auto objects = [&](bool applies, std::string_view why) {
    if (applies && reasons != nullptr) reasons->push_back(why);
    return applies && reasons == nullptr;
  };
  const Pod& pod = *state.pod;
  const cluster::Template& spec = *pod.spec;
  if (objects(spec.annotations.is_mirror, "it is a mirror pod") ||
      objects(spec.annotations.is_static, "it is a static pod") || objects(pod.is_terminating, "it is terminating") ||
      objects(pod.is_unreadable, "one of its fields could not be read") ||
      objects(rules.highest_cost && spec.annotations.eviction_cost == INT32_MAX,
              "its eviction cost is the highest, which means never")) {
    return true;
  }
  if (spec.annotations.evict) return false;  // That annotation gets a pod past the rest.
  const bool is_bare = spec.owners.empty() && rules.bare_pods != BarePods::none &&
                       (rules.bare_pods == BarePods::all || pod.status->phase != "Failed");
  return objects(is_bare, "it has no owner (FailedBarePods)") ||
         objects(rules.daemon_sets && std::ranges::count(spec.owners, "DaemonSet", &cluster::Owner::kind) > 0,
                 "it belongs to a DaemonSet (DaemonSetPods)") ||
         objects(rules.local_storage && spec.has_local_storage,
                 "it has an emptyDir or hostPath volume (PodsWithLocalStorage)") ||
         objects(rules.system_critical && spec.priority >= kCriticalPriority,
                 "its priority is system-critical (SystemCriticalPods)") ||
         objects(rules.system_critical && priority_threshold < kCriticalPriority && spec.priority >= priority_threshold,
                 "its priority is not below priorityThreshold") ||
         objects(rules.claims && has_protected_claim(*this, pod), "it has a persistent volume claim (PodsWithPVC)") ||
         objects(rules.resource_claims && spec.has_resource_claims,
                 "it has resource claims (PodsWithResourceClaims)") ||
         objects(!rules.pods.matches(*pod.labels), "it does not match the evictor's labelSelector") ||
         objects(!admits(rules.namespaces, pod.space), "its namespace is outside the evictor's namespaces") ||
         objects(state.shape->owners.size() == 1 && state.owner()->pods < rules.least_replicas,
                 "its owner has fewer pods than minReplicas") ||
         objects(rules.least_age && (!pod.started || snapshot.now - *pod.started < *rules.least_age / 1s),
                 "it has not run for minPodAge") ||
         objects(rules.prefer_no_eviction && spec.annotations.prefer_no_eviction,
                 "it prefers no eviction, and noEvictionPolicy is Mandatory") ||
         objects(rules.without_budget && budgets.covering(pod).empty(),
                 "no disruption budget covers it (PodsWithoutPDB)");
}

}  // namespace sublet::descheduler
