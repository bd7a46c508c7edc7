#include "policy/settings/parts.h"

namespace sublet {

void describe_eviction(const Schema<EvictionPolicy>& spec) {
  const auto eviction = spec.section("eviction", "Which plugins evict, and how the manager paces them.");
  eviction.field("perMinute", &EvictionPolicy::per_minute, integer(1, 1000),
                 "The most pods that soft thresholds evict from a node in a minute.");
  eviction.field("ownerInterval", &EvictionPolicy::owner_interval, duration(1h),
                 "How long soft thresholds wait between two pods of one controller on a node");
  eviction.field("conditionHold", &EvictionPolicy::condition_hold, duration(1h),
                 "How long the Node's BatchPressure condition outlasts the pressure");
  eviction.field("podAnnotations", &EvictionPolicy::reads_annotations, boolean(),
                 "Let pods spare themselves, as Koordinator and Katalyst do: by koordinator.sh/eviction-policy, by "
                 "rss_overuse_threshold, and by claiming to be static.");
}

void describe_protection(const Schema<Overrides>& spec) {
  spec.field("eviction.protected", &Overrides::is_protected, boolean(), Scope::cluster_pods,
             "In a pod-scoped policy, evict these pods only in a drain or when the kernel is about to kill.");
}

}  // namespace sublet
