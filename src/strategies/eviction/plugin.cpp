#include "strategies/eviction/plugin.h"

namespace sublet::strategies {

void describe_trigger(const Schema<PluginRules>& plugin) {
  plugin.field("dryRun", &PluginRules::dry_run, boolean(), "Report the victims, and evict none.");
  plugin.field("tolerance", &PluginRules::tolerance, duration(24h),
               "How long the threshold must be met without a break");
}

void describe_rules(const Schema<PluginRules>& plugin, std::string_view about_enabled) {
  using enum GraceRule;
  using enum VictimOrder;
  plugin.field("enabled", &PluginRules::enabled, boolean().by_default(true), about_enabled);
  plugin.field("severity", &PluginRules::severity,
               words<Severity>({{"soft", Severity::soft}, {"hard", Severity::hard}}),
               "With soft, victims go at the pace of perMinute and ownerInterval. With hard, they all go at once.");
  describe_trigger(plugin);
  plugin.field("pause", &PluginRules::pause, duration(1h), "How long the plugin waits after it has evicted");
  plugin.field("gracePeriod", &PluginRules::grace_period, duration(24h), "From SIGTERM to SIGKILL");
  plugin.field("graceRule", &PluginRules::grace_rule,
               words<GraceRule>({{"atMost", at_most}, {"exactly", exactly}, {"podsOwn", pods_own}}),
               "Whether gracePeriod caps the pod's own, replaces it, or is not used.");
  plugin.field("order", &PluginRules::order,
               words<VictimOrder>({{"leastWork", least_work},
                                   {"largest", largest},
                                   {"priority", priority},
                                   {"busiest", busiest},
                                   {"evictionPriority", eviction_priority}}),
               "Which victims go first. With {default}, the default, it is the lowest priority, and then the pods that "
               "just free enough. With largest, it is the largest. With priority, it is the lowest priority and then "
               "the largest. With busiest, it is the lowest priority and then the most CPU use for its request. With "
               "evictionPriority, it is Koordinator's order.");
  plugin.field("victims", &PluginRules::victims,
               words<Victims>({{"batch", Victims::batch}, {"optedIn", Victims::opted_in}, {"shared", Victims::shared}}),
               "Who can be evicted: only batch, any pod labelled koordinator.sh/eviction-enabled (optedIn), or batch "
               "and the services that have no CPUs of their own (shared).");
  plugin.field("highestPriority", &PluginRules::highest_priority, any_int32(),
               "The highest priority of a victim that has opted in.");
}

}  // namespace sublet::strategies
