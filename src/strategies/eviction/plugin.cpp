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
               "`soft` evicts at the pace of `perMinute` and `ownerInterval`. `hard` evicts all victims at once.");
  describe_trigger(plugin);
  plugin.field("pause", &PluginRules::pause, duration(1h), "How long the plugin waits after it has evicted");
  plugin.field("gracePeriod", &PluginRules::grace_period, duration(24h), "The time from SIGTERM to SIGKILL");
  plugin.field("graceRule", &PluginRules::grace_rule,
               words<GraceRule>({{"atMost", at_most}, {"exactly", exactly}, {"podsOwn", pods_own}}),
               "Whether `gracePeriod` caps the pod's `terminationGracePeriodSeconds`, replaces it, or is not used.");
  plugin.field("order", &PluginRules::order,
               words<VictimOrder>({{"leastWork", least_work},
                                   {"largest", largest},
                                   {"priority", priority},
                                   {"busiest", busiest},
                                   {"evictionPriority", eviction_priority}}),
               "Which victims go first. `leastWork` takes the lowest priority, and then the smallest loss that frees "
               "enough. `largest` takes the largest. `priority` takes the lowest priority and then the largest. "
               "`busiest` takes the lowest priority and then the most CPU use for its request. `evictionPriority` goes "
               "by the annotation `koordinator.sh/eviction-priority`, then priority, then the label "
               "`koordinator.sh/priority`, and can take a service before batch.");
  plugin.field(
      "victims", &PluginRules::victims,
      words<Victims>({{"batch", Victims::batch}, {"optedIn", Victims::opted_in}, {"shared", Victims::shared}}),
      "Who can be evicted. The last two include services: `optedIn` is any pod labelled "
      "`koordinator.sh/eviction-enabled: \"true\"`, and `shared` is batch and every service without exclusive CPUs.");
  plugin.field("highestPriority", &PluginRules::highest_priority, any_int32(),
               "A pod that has opted in is never evicted if its priority is above this. A pod without a priority "
               "counts as 5500 if it is BestEffort or labelled BE, and otherwise as 9500.");
}

}  // namespace sublet::strategies
