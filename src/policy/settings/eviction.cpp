#include "policy/settings/parts.h"

namespace sublet {

void describe_eviction(const Schema<EvictionPolicy>& spec) {
  const auto eviction = spec.section(
      "eviction",
      "A plugin is one reason to evict, with its own threshold. The default plugins are enough for most clusters, and "
      "the others mainly reproduce Koordinator's and Katalyst's behaviour. Two plugins never evict for the same "
      "shortage, and a pod or node that has not been measured triggers none. With `memory.enabled: false`, only the "
      "plugins that you turn on by name evict. Logs write a name like `memoryPressure` as `memory-pressure`.");
  eviction.field("perMinute", &EvictionPolicy::per_minute, integer(1, 1000),
                 "The most pods that plugins with `severity: soft` evict from a node in a minute.");
  eviction.field(
      "ownerInterval", &EvictionPolicy::owner_interval, duration(1h),
      "After a plugin with `severity: soft` evicts a pod, how long it spares that owner's other pods on the node");
  eviction.field("conditionHold", &EvictionPolicy::condition_hold, duration(1h),
                 "How long the Node's BatchPressure condition outlasts the pressure");
  eviction.field("podAnnotations", &EvictionPolicy::reads_annotations, boolean(),
                 "Lets a pod opt out of eviction, as Koordinator and Katalyst do. It can do so with the annotation "
                 "`koordinator.sh/eviction-policy`, with Katalyst's `rss_overuse_threshold`, or with the annotation of "
                 "a static pod.");
}

void describe_protection(const Schema<Overrides>& spec) {
  spec.field("eviction.protected", &Overrides::is_protected, boolean(), Scope::cluster_pods,
             "These pods are evicted only under `drain: true`, or when the kernel is about to kill or the kubelet is "
             "about to evict. Static and system-critical pods are always protected.");
}

}  // namespace sublet
