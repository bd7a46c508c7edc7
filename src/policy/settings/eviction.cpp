#include "policy/settings/parts.h"

namespace sublet {

void describe_eviction(const Schema<EvictionPolicy>& spec) {
  const auto eviction =
      spec.section("eviction",
                   "Each eviction plugin watches one threshold. What one plugin evicts counts as freed for the others, "
                   "and so do pods that are already stopping. A pod or node that has not been measured meets no "
                   "threshold. With memory.enabled false, only the plugins that you turn on by name evict. Output "
                   "spells a plugin's name like memory-pressure.");
  eviction.field("perMinute", &EvictionPolicy::per_minute, integer(1, 1000),
                 "The most pods that soft thresholds evict from a node in a minute.");
  eviction.field("ownerInterval", &EvictionPolicy::owner_interval, duration(1h),
                 "How long soft thresholds wait between two pods of one controller on a node");
  eviction.field("conditionHold", &EvictionPolicy::condition_hold, duration(1h),
                 "How long the Node's BatchPressure condition outlasts the pressure");
  eviction.field("podAnnotations", &EvictionPolicy::reads_annotations, boolean(),
                 "Let pods excuse themselves from eviction, as Koordinator and Katalyst do: by "
                 "koordinator.sh/eviction-policy, by rss_overuse_threshold, and by claiming to be static.");
}

void describe_protection(const Schema<Overrides>& spec) {
  spec.field("eviction.protected", &Overrides::is_protected, boolean(), Scope::cluster_pods,
             "Evict these pods only under drain: true, or when the kernel or the kubelet is about to act. Static and "
             "system-critical pods are always protected.");
}

}  // namespace sublet
