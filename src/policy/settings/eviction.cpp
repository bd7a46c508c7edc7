#include "policy/settings/parts.h"

namespace sublet {
namespace {

constexpr double kLargestPercent = static_cast<double>(kLargestRatio.count) / 100;

void describe_dry_run(const Schema<PluginRules>& plugin) {
  plugin.field("dryRun", &PluginRules::dry_run, boolean(), "Report the victims, and evict none.");
}

void describe_tolerance(const Schema<PluginRules>& plugin) {
  plugin.field("tolerance", &PluginRules::tolerance, duration(24h),
               "How long the threshold must be met without a break");
}

void describe_common(const Schema<PluginRules>& plugin, std::string_view about_enabled) {
  using enum GraceRule;
  using enum VictimOrder;
  plugin.field("enabled", &PluginRules::enabled, boolean().by_default(true), about_enabled);
  describe_dry_run(plugin);
  plugin.field("severity", &PluginRules::severity,
               words<Severity>({{"soft", Severity::soft}, {"hard", Severity::hard}}),
               "With soft, victims go at the pace of perMinute and ownerInterval. With hard, they all go at once.");
  describe_tolerance(plugin);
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
               "Which victims go first. With {default}, the default, the lowest priority, and then the set that just "
               "closes the gap.");
  plugin.field("victims", &PluginRules::victims,
               words<Victims>({{"batch", Victims::batch}, {"optedIn", Victims::opted_in}, {"shared", Victims::shared}}),
               "Who can be evicted: batch pods, pods of any class labelled koordinator.sh/eviction-enabled, or batch "
               "and the services that have no CPUs of their own.");
  plugin.field("highestPriority", &PluginRules::highest_priority, any_int32(),
               "The highest priority of a victim that has opted in.");
}

template <class Rules>
void describe_plugin(const Schema<Rules>& plugin, void (*describe_own)(const Schema<Rules>&) = nullptr,
                     std::string_view about_enabled = "Whether the plugin runs.") {
  if (describe_own != nullptr) describe_own(plugin);
  describe_common(plugin.part([](Rules& rules) -> PluginRules& { return rules; }), about_enabled);
}

// A trigger and its `until` are given as one, so that no overlay can cross them. `until` lies below the trigger, or
// above it where a low figure is the bad one.
struct Span {
  const char* trigger_key;
  const char* about_trigger;
  const char* about_until;
  BasisPoints usual_width;
  double most = 100;
  bool rises = false;
};

template <class Rules>
void describe_span(const Schema<Rules>& schema, BasisPoints Rules::* trigger, const Span& span) {
  const auto level = percent(0, span.most);
  schema.field(span.trigger_key, trigger, level, span.about_trigger);
  schema.field("until", &Rules::until, level, span.about_until);
  schema.check([span, level](const Field& field, Rules& rules) {
    if (field["until"]) std::ignore = field[span.trigger_key].required(fmt::format("{}: 80%", span.trigger_key));
    const auto given = level.parse(field[span.trigger_key]);
    if (!given) return;
    rules.until = level.parse(field["until"]).value_or(at_least_zero(*given - span.usual_width));
    if (span.rises ? *given > rules.until : rules.until > *given) {
      field["until"].fault(fmt::format("{} is {} {} ({}), so it is met from the start; change one of them", rules.until,
                                       span.rises ? "below" : "over", quote(span.trigger_key), *given));
    }
  });
  const std::string own = fmt::format("self.{}", span.trigger_key);
  const char* side = span.rises ? ">=" : "<=";
  schema.rule({fmt::format("!has(self.until) || (has({}) && ( !{} || !{} || {} {} {}))", own, cel_is_percent(own),
                           cel_is_percent("self.until"), cel_percent_of("self.until"), side, cel_percent_of(own)),
               fmt::format("give {0} too, and keep until {1} {0}", span.trigger_key, side), "until"});
}

void describe_request_limit(const Schema<RequestLimit>& limit) {
  limit.field("enabled", &RequestLimit::enabled, boolean(), "Whether this resource is checked.");
  describe_span(limit, &RequestLimit::above,
                {"above", "Requests, as a share of what is lendable",
                 "The share that the victims bring them down to. By default the same.", 0_pct, kLargestPercent});
  limit.field("skipAtZero", &RequestLimit::skip_at_zero, boolean(), "Do not check it while nothing is lendable.");
}

void describe_request_limits(const Schema<ReclaimedResourcesRules>& plugin) {
  describe_request_limit(plugin.part("cpu", &ReclaimedResourcesRules::cpu, "The threshold for cpu."));
  describe_request_limit(plugin.part("memory", &ReclaimedResourcesRules::memory, "The threshold for memory."));
}

void describe_use_span(const Schema<UsageRules>& plugin, const char* about) {
  describe_span(plugin, &UsageRules::at,
                {"at", about, "The use that the victims bring it down to. By default two points less.", 2_pct});
}

void describe_usage(const Schema<UsageRules>& plugin) {
  describe_use_span(plugin, "The node's use, as a share of its capacity, that meets the threshold.");
  plugin.field("wholePercents", &UsageRules::whole_percents, boolean(),
               "Round the use down to a whole percent, as Koordinator does.");
}

void describe_numa_usage(const Schema<UsageRules>& plugin) {
  describe_use_span(plugin, "The nodes' use, as a share of their memory, that meets the threshold.");
}

void describe_watermark(const Schema<WatermarkRules>& plugin) {
  plugin.field("minimum", &WatermarkRules::minimum, memory_amount(),
               "It also evicts while less than this is available, page cache included.");
}

void describe_stall(const Schema<StallRules>& plugin) {
  plugin.field("at", &StallRules::at, percent(1, 100), "The share of the time that a service must stall");
  plugin.field("services", &StallRules::services, integer(1, 1000), "How many services must stall.");
}

void describe_overuse(const Schema<OveruseRules>& plugin) {
  plugin.field("above", &OveruseRules::above, percent(1, kLargestPercent), "Use, as a share of the request");
  plugin.field("request", &OveruseRules::counts_lent_requests, words<bool>({{"any", true}, {"ordinary", false}}),
               "Whether lent memory counts as a request, or only ordinary memory.");
}

void describe_starvation(const Schema<StarvationRules>& plugin) {
  describe_span(plugin, &StarvationRules::at,
                {"at", "The supply, as a share of batch's requests, that meets the threshold.",
                 "The share that the victims bring it up to. By default the same.", 0_pct, 100, true});
  plugin.field("busy", &StarvationRules::busy, percent(),
               "How much of the supply batch must be using, if it is a core or more.");
  plugin.field("supply", &StarvationRules::supply_is_lendable, words<bool>({{"available", false}, {"lendable", true}}),
               "What batch can get now, or what is lendable.");
  plugin.field(
      "evict", &StarvationRules::evicts_shortfall, words<bool>({{"excess", false}, {"shortfall", true}}),
      "The requests that the supply cannot carry, or as in Koordinator only as much as the supply falls short.");
}

}  // namespace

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

void describe_eviction_plugins(const Schema<EvictionPolicy>& spec) {
  using All = EvictionPolicy;
  const auto eviction = spec.section("eviction");
  const auto add = [&](std::string_view name, auto member, std::string_view description, auto... own) {
    describe_plugin(eviction.part(name, member, description), own...);
  };
  // `spec.memory` turns these two on, and gives them their grace period.
  for (const auto& plugin :
       {eviction.part("memoryPressure", &All::memory_pressure,
                      "Evicts batch at memory.evictAt. When the kernel is about to kill, no tolerance holds."),
        eviction.part("memoryLimit", &All::memory_limit,
                      "Evicts a batch pod that is found well past its own memory limit.")}) {
    describe_dry_run(plugin);
    describe_tolerance(plugin);
  }
  add("memoryWatermark", &All::memory_watermark,
      "Evicts while the kernel's background reclaim cannot keep memory free.", describe_watermark);
  add("memoryStall", &All::memory_stall,
      "Evicts while memory is full and services stall on it. It needs pressure stall information.", describe_stall);
  add("batchMemoryUsage", &All::batch_memory_usage, "Evicts batch by the node's memory use.", describe_usage);
  add("reclaimedResources", &All::reclaimed_resources, "Evicts while batch requests more than is lendable.",
      describe_request_limits, "Whether the plugin runs. The default is {default}. It follows memory.enabled.");
  add("memoryUsage", &All::memory_usage, "Evicts pods that opt in, by the node's memory use.", describe_usage);
  add("rssOveruse", &All::rss_overuse, "Evicts a pod that holds more memory than it requests, page cache aside.",
      describe_overuse);
  add("cpuStarvation", &All::cpu_starvation,
      "Evicts while batch gets too little of the CPU that it requests, so that the rest can get on.",
      describe_starvation);
  add("cpuUsage", &All::cpu_usage, "Evicts pods that opt in, by the node's CPU use.", describe_usage);
  add("numaMemoryPressure", &All::numa_memory_pressure,
      "Evicts batch from NUMA nodes that hold pinned pods and are nearly full.", describe_numa_usage);
  add("numaLentMemory", &All::numa_lent_memory,
      "Evicts batch that holds more of some NUMA nodes than their pinned pods leave unpromised.");
  add("numaUnplaced", &All::numa_unplaced,
      "Evicts a new pod that has an owner and fits no NUMA nodes, which would otherwise run unpinned.");
}

}  // namespace sublet
