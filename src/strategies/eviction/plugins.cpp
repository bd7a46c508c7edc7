#include "strategies/eviction/manager.h"

namespace sublet::strategies {
namespace {

template <auto Member>
PluginRules rules_at(const Policy& policy) {
  PluginRules rules = policy.eviction.*Member;
  // A policy that takes no memory back evicts by no plugin that it has not asked for.
  rules.enabled = rules.enabled.value_or(policy.memory.enabled);
  return rules;
}

PluginRules drain_rules(const Policy& policy) { return {.enabled = policy.drain}; }

Duration memory_grace(const Pod& pod, const Policy& policy) {
  return pod.overrides.longest_grace.value_or(policy.memory.grace_period);
}

constexpr Plugin kPlugins[] = {
    {"memory-pressure", find_memory_pressure, rules_at<&EvictionPolicy::memory_pressure>, memory_grace},
    {"memory-limit", find_memory_limit, rules_at<&EvictionPolicy::memory_limit>, memory_grace},
    {kDrainPlugin, find_drain, drain_rules, longest_wait_for, false, true},
    {"numa-memory-pressure", find_numa_memory_pressure, rules_at<&EvictionPolicy::numa_memory_pressure>},
    {"memory-watermark", find_memory_watermark, rules_at<&EvictionPolicy::memory_watermark>},
    {"memory-stall", find_memory_stall, rules_at<&EvictionPolicy::memory_stall>},
    {"batch-memory-usage", find_batch_memory_usage, rules_at<&EvictionPolicy::batch_memory_usage>},
    {"numa-lent-memory", find_numa_lent_memory, rules_at<&EvictionPolicy::numa_lent_memory>},
    {"cpu-starvation", find_cpu_starvation, rules_at<&EvictionPolicy::cpu_starvation>, nullptr, true},
    {"reclaimed-resources", find_reclaimed_resources, rules_at<&EvictionPolicy::reclaimed_resources>, nullptr, true},
    {"memory-usage", find_memory_usage, rules_at<&EvictionPolicy::memory_usage>},
    {"cpu-usage", find_cpu_usage, rules_at<&EvictionPolicy::cpu_usage>},
    {"rss-overuse", find_rss_overuse, rules_at<&EvictionPolicy::rss_overuse>, nullptr, true},
    {"numa-unplaced", find_numa_unplaced, rules_at<&EvictionPolicy::numa_unplaced>, nullptr, true},
};

}  // namespace

std::span<const Plugin> eviction_plugins() { return kPlugins; }

}  // namespace sublet::strategies
