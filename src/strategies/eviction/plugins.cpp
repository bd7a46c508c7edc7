#include "strategies/eviction/manager.h"

namespace sublet::strategies {

static Duration memory_grace(const Pod& pod, const Policy& policy) {
  return pod.overrides.longest_grace.value_or(policy.memory.grace_period);
}

// A row also declares its struct.
constexpr Plugin kPlugins[] = {
    {"memory-pressure", plugin_hooks_of<struct MemoryPressure>, memory_grace},
    {"memory-limit", plugin_hooks_of<struct OverMemoryLimit>, memory_grace},
    {kDrainPlugin, plugin_hooks_of<struct Drain>, longest_wait_for, false, true},
    {"numa-memory-pressure", plugin_hooks_of<struct NumaMemoryPressure>},
    {"memory-watermark", plugin_hooks_of<struct MemoryWatermark>},
    {"memory-stall", plugin_hooks_of<struct MemoryStall>},
    {"batch-memory-usage", plugin_hooks_of<struct BatchMemoryUsage>},
    {"numa-lent-memory", plugin_hooks_of<struct NumaLentMemory>},
    {"cpu-starvation", plugin_hooks_of<struct CpuStarvation>, nullptr, true},
    {"reclaimed-resources", plugin_hooks_of<struct ReclaimedResources>, nullptr, true},
    {"memory-usage", plugin_hooks_of<struct MemoryUsage>},
    {"cpu-usage", plugin_hooks_of<struct CpuUsage>},
    {"rss-overuse", plugin_hooks_of<struct RssOveruse>, nullptr, true},
    {"numa-unplaced", plugin_hooks_of<struct NumaUnplaced>, nullptr, true},
};

std::span<const Plugin> eviction_plugins() { return kPlugins; }

}  // namespace sublet::strategies
