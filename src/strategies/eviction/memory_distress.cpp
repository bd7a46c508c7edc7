// The kernel's own signs that memory is short. They do not say by how much, so each round frees a fixed share, and the
// plugin's pause shows whether that was enough.
#include <algorithm>

#include "strategies/eviction/plugin.h"

namespace sublet::strategies {
namespace {

constexpr BasisPoints kStep = 1_pct;  // Of capacity.
constexpr BasisPoints kFull = 95_pct;
constexpr BasisPoints kPlenty = 10_pct;  // With this much available, reclaim lags only because files are read fast.

Finding distress_in(const Snapshot& snapshot, const MemoryBound& bound, Bytes gap, std::string reason) {
  return {
      .subject = std::string(describe(bound.scope)),
      .reason = std::move(reason),
      .gap = std::max(gap, share_of(bound.capacity, kStep)).count,
      .holders = holders_in(
          snapshot, [&](const Pod& pod) { return pod.lies_under(bound.scope) ? pod.usage.memory : std::nullopt; }),
      .describe = uses_memory,
      .unrelieved = fmt::format("eviction cannot free the memory that {} lacks", describe(bound.scope)),
      .is_shortage = true,
      .negligible = share_of(bound.capacity, kStep).count / 10,
  };
}

}  // namespace

struct MemoryWatermark : PluginRules {
  Bytes minimum;  // Of available memory.

  MemoryWatermark() : PluginRules{.enabled = false, .tolerance = 10s, .pause = 30s} {}
  bool operator==(const MemoryWatermark&) const = default;

  static void describe(const Schema<MemoryWatermark>& spec) {
    const auto plugin = plugin_section(spec, "memoryWatermark",
                                       "Evicts while the kernel's background reclaim cannot keep up. That is when free "
                                       "memory is below the level of `vm.watermark_scale_factor`, and under 10% of the "
                                       "memory is available. It frees 1% of the memory, and then pauses.");
    plugin.field("minimum", &MemoryWatermark::minimum, memory_amount(),
                 "It also evicts while less than this is available, page cache included.");
  }

  [[nodiscard]] Findings find(const EvictionContext& context) const {
    const Node& node = context.snapshot.node;
    if (node.memory.empty() || !node.memory.front().used) return {};
    const MemoryBound& machine = node.memory.front();
    // Page cache counts as available, or a node that had merely read many files would evict.
    const Bytes available = at_least_zero(machine.capacity - *machine.used);
    if (available < minimum) {
      return {distress_in(context.snapshot, machine, minimum - available,
                          fmt::format("the machine has {} available, under the minimum of {}", available, minimum))};
    }
    if (!machine.free || machine.free >= node.memory_watermark) return {};
    if (available >= share_of(machine.capacity, kPlenty)) return {};
    return {distress_in(context.snapshot, machine, {},
                        fmt::format("the machine has {} free, and background reclaim cannot keep it at {}",
                                    *machine.free, *node.memory_watermark))};
  }
};

template PluginHooks plugin_hooks_of<MemoryWatermark>();

struct MemoryStall : PluginRules {
  BasisPoints at = 10_pct;  // Of the time.
  std::int32_t services = 1;

  MemoryStall() : PluginRules{.enabled = false, .tolerance = 15s, .pause = 30s} {}
  bool operator==(const MemoryStall&) const = default;

  static void describe(const Schema<MemoryStall>& spec) {
    const auto plugin =
        plugin_section(spec, "memoryStall",
                       "Evicts while memory is 95% full, page cache included, and services stall on it. It frees 1% of "
                       "the memory, and then pauses. It needs pressure stall information.");
    plugin.field("at", &MemoryStall::at, percent(1, 100), "The share of the time that a service must stall");
    plugin.field("services", &MemoryStall::services, integer(1, 1000), "How many services must stall.");
  }

  [[nodiscard]] Findings find(const EvictionContext& context) const {
    const auto& [snapshot, policy, earlier, outlook] = context;
    for (auto bound = snapshot.node.memory.rbegin(); bound != snapshot.node.memory.rend(); ++bound) {
      // With room to spare, a service stalls on its own limit, which no eviction raises.
      if (!bound->used || !bound->cache || *bound->used + *bound->cache < share_of(bound->capacity, kFull)) continue;
      const auto stalled = std::ranges::count_if(snapshot.pods, [&](const Pod& pod) {
        return pod.pod_class == PodClass::service && pod.lies_under(bound->scope) && pod.usage.memory_stall >= at &&
               !pod.is_at_own_limit();
      });
      if (stalled < services) continue;
      return {
          distress_in(snapshot, *bound, {},
                      fmt::format("{} is full, and {} service{} for memory {} of the time or more",
                                  sublet::describe(bound->scope), stalled, stalled == 1 ? " waits" : "s wait", at))};
    }
    return {};
  }
};

template PluginHooks plugin_hooks_of<MemoryStall>();

}  // namespace sublet::strategies
