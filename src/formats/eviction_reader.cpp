#include "formats/eviction_reader.h"

#include "base/quantity.h"
#include "base/text.h"

namespace sublet::formats {
namespace {

std::optional<Duration> read_duration(const Field& field, Duration longest) {
  return field.parsed<Duration>(parse_duration, 0s, longest);
}

std::optional<BasisPoints> read_percent(const Field& field, BasisPoints most = 100_pct) {
  return field.parsed(parse_percent, 0_pct, most);
}

std::optional<std::int32_t> read_int32(const Field& field, std::int32_t least, std::int32_t most) {
  const auto number = field.integer(least, most);
  return number ? std::optional(static_cast<std::int32_t>(*number)) : std::nullopt;
}

void read_order(const Field& field, VictimOrder& order) {
  using enum VictimOrder;
  set_if_given(order, choose<VictimOrder>(field, {{"leastWork", least_work},
                                                  {"largest", largest},
                                                  {"priority", priority},
                                                  {"busiest", busiest},
                                                  {"evictionPriority", eviction_priority}}));
}

// The two plugins that `spec.memory` turns on and gives their grace period.
void read_ladder_plugin(const Field& field, PluginRules& rules) {
  field.allow_only({"dryRun", "tolerance"});
  set_if_given(rules.dry_run, field["dryRun"].boolean());
  set_if_given(rules.tolerance, read_duration(field["tolerance"], 24h));
}

void read_plugin(const Field& field, PluginRules& rules, std::vector<std::string_view> own_keys) {
  using Int32 = std::numeric_limits<std::int32_t>;
  own_keys.insert(own_keys.end(), {"enabled", "dryRun", "severity", "tolerance", "pause", "gracePeriod", "graceRule",
                                   "order", "victims", "highestPriority"});
  field.allow_only(own_keys);
  if (field["enabled"]) rules.enabled = field["enabled"].boolean();
  set_if_given(rules.dry_run, field["dryRun"].boolean());
  set_if_given(rules.severity,
               choose<Severity>(field["severity"], {{"soft", Severity::soft}, {"hard", Severity::hard}}));
  set_if_given(rules.tolerance, read_duration(field["tolerance"], 24h));
  set_if_given(rules.pause, read_duration(field["pause"], 1h));
  set_if_given(rules.grace_period, read_duration(field["gracePeriod"], 24h));
  set_if_given(rules.grace_rule, choose<GraceRule>(field["graceRule"], {{"atMost", GraceRule::at_most},
                                                                        {"exactly", GraceRule::exactly},
                                                                        {"podsOwn", GraceRule::pods_own}}));
  read_order(field["order"], rules.order);
  set_if_given(rules.victims, choose<Victims>(field["victims"], {{"batch", Victims::batch},
                                                                 {"optedIn", Victims::opted_in},
                                                                 {"shared", Victims::shared}}));
  set_if_given(rules.highest_priority, read_int32(field["highestPriority"], Int32::min(), Int32::max()));
}

// A trigger and its `until` are given as one, so that no overlay can cross them. `until` lies below the trigger, or
// above it where a low figure is the bad one.
struct Span {
  std::string_view trigger_key;
  BasisPoints most;
  BasisPoints usual_width;
  bool rises = false;
};

void read_span(const Field& field, const Span& span, BasisPoints& trigger, BasisPoints& until) {
  const auto given = read_percent(field[span.trigger_key], span.most);
  const auto given_until = read_percent(field["until"], span.most);
  if (field["until"]) std::ignore = field[span.trigger_key].required(fmt::format("{}: 80%", span.trigger_key));
  if (!given) return;
  trigger = *given;
  until = given_until.value_or(at_least_zero(trigger - span.usual_width));
  if (span.rises ? until < trigger : until > trigger) {
    field["until"].fault(fmt::format("{} is {} {} ({}), so it is met from the start; change one of them", until,
                                     span.rises ? "below" : "over", quote(span.trigger_key), trigger));
  }
}

void read_request_limit(const Field& field, RequestLimit& limit) {
  field.allow_only({"enabled", "above", "until", "skipAtZero"});
  set_if_given(limit.enabled, field["enabled"].boolean());
  read_span(field, {"above", kLargestRatio}, limit.above, limit.until);
  set_if_given(limit.skip_at_zero, field["skipAtZero"].boolean());
}

void read(const Field& field, ReclaimedResourcesRules& rules) {
  read_plugin(field, rules, {"cpu", "memory"});
  read_request_limit(field["cpu"], rules.cpu);
  read_request_limit(field["memory"], rules.memory);
}

void read(const Field& field, UsageRules& rules) {
  read_plugin(field, rules, {"at", "until", "wholePercents"});
  read_span(field, {"at", 100_pct, 2_pct}, rules.at, rules.until);
  set_if_given(rules.whole_percents, field["wholePercents"].boolean());
}

void read(const Field& field, WatermarkRules& rules) {
  read_plugin(field, rules, {"minimum"});
  set_if_given(rules.minimum, field["minimum"].parsed(parse_memory));
}

void read(const Field& field, StallRules& rules) {
  read_plugin(field, rules, {"at", "services"});
  set_if_given(rules.at, field["at"].parsed(parse_percent, 1_pct, 100_pct));
  set_if_given(rules.services, read_int32(field["services"], 1, 1000));
}

void read(const Field& field, OveruseRules& rules) {
  read_plugin(field, rules, {"above", "request"});
  set_if_given(rules.above, field["above"].parsed(parse_percent, 1_pct, kLargestRatio));
  set_if_given(rules.counts_lent_requests, choose<bool>(field["request"], {{"any", true}, {"ordinary", false}}));
}

void read(const Field& field, StarvationRules& rules) {
  read_plugin(field, rules, {"at", "until", "busy", "supply", "evict"});
  read_span(field, {"at", 100_pct, 0_pct, true}, rules.at, rules.until);
  set_if_given(rules.busy, read_percent(field["busy"]));
  set_if_given(rules.supply_is_lendable, choose<bool>(field["supply"], {{"available", false}, {"lendable", true}}));
  set_if_given(rules.evicts_shortfall, choose<bool>(field["evict"], {{"excess", false}, {"shortfall", true}}));
}

}  // namespace

void read_eviction(const Field& field, EvictionPolicy& eviction) {
  field.allow_only({"perMinute", "ownerInterval", "conditionHold", "podAnnotations", "protected", "memoryPressure",
                    "memoryLimit", "memoryWatermark", "memoryStall", "batchMemoryUsage", "reclaimedResources",
                    "memoryUsage", "rssOveruse", "cpuStarvation", "cpuUsage", "numaMemoryPressure", "numaLentMemory",
                    "numaUnplaced"});
  set_if_given(eviction.per_minute, read_int32(field["perMinute"], 1, 1000));
  set_if_given(eviction.owner_interval, read_duration(field["ownerInterval"], 1h));
  set_if_given(eviction.condition_hold, read_duration(field["conditionHold"], 1h));
  set_if_given(eviction.reads_annotations, field["podAnnotations"].boolean());
  read_ladder_plugin(field["memoryPressure"], eviction.memory_pressure);
  read_ladder_plugin(field["memoryLimit"], eviction.memory_limit);
  read(field["memoryWatermark"], eviction.memory_watermark);
  read(field["memoryStall"], eviction.memory_stall);
  read(field["batchMemoryUsage"], eviction.batch_memory_usage);
  read(field["reclaimedResources"], eviction.reclaimed_resources);
  read(field["memoryUsage"], eviction.memory_usage);
  read(field["rssOveruse"], eviction.rss_overuse);
  read(field["cpuStarvation"], eviction.cpu_starvation);
  read(field["cpuUsage"], eviction.cpu_usage);
  const Field numa_pressure = field["numaMemoryPressure"];
  read_plugin(numa_pressure, eviction.numa_memory_pressure, {"at", "until"});
  read_span(numa_pressure, {"at", 100_pct, 2_pct}, eviction.numa_memory_pressure.at,
            eviction.numa_memory_pressure.until);
  read_plugin(field["numaLentMemory"], eviction.numa_lent_memory, {});
  read_plugin(field["numaUnplaced"], eviction.numa_unplaced, {});
}

}  // namespace sublet::formats
