// Koordinator's evictors, by the node's use.
#include "strategies/eviction/plugin.h"

namespace sublet::strategies {
namespace {

struct Excess {
  std::int64_t gap;
  BasisPoints over;  // The higher of the two levels that use has reached.
};

template <class Quantity>
std::optional<Excess> excess_of(std::optional<Quantity> used, Quantity capacity, const UsageRules& rules) {
  if (!used || capacity <= Quantity{}) return std::nullopt;
  const BasisPoints exact = ratio(*used, capacity);
  const BasisPoints share = rules.whole_percents ? exact / 100 * 100 : exact;
  if (share < rules.at && share <= rules.until) return std::nullopt;
  const Quantity gap =
      rules.whole_percents ? share_of(capacity, share - rules.until) : *used - share_of(capacity, rules.until);
  return Excess{gap.count, share < rules.at ? rules.until : rules.at};
}

Findings find_memory(const Snapshot& snapshot, const UsageRules& rules, std::string_view annotation_name) {
  if (snapshot.node.memory.empty()) return {};
  const MemoryBound& machine = snapshot.node.memory.front();
  const auto excess = excess_of(machine.used, machine.capacity, rules);
  if (!excess) return {};
  return {{
      .reason = fmt::format("the node uses {} of its {} of memory ({} or more)", *machine.used, machine.capacity,
                            excess->over),
      .gap = excess->gap,
      .holders = holders_in(snapshot, [](const Pod& pod) { return pod.usage.memory; }),
      .describe = uses_memory,
      .unrelieved = fmt::format("eviction cannot bring the node's memory use down to {}", rules.until),
      .has_eased = excess->over != rules.at,
      .annotation_name = annotation_name,
  }};
}

template <class Definition>
void describe_usage(const Schema<Definition>& plugin) {
  describe_use_span(plugin, "Start evicting at this share of the node's capacity.");
  plugin.field("wholePercents", &UsageRules::whole_percents, boolean(),
               "Round the use down to a whole percent, as Koordinator does.");
}

}  // namespace

struct BatchMemoryUsage : UsageRules {
  BatchMemoryUsage() : UsageRules{{.enabled = false, .pause = 4s}} {}

  static void describe(const Schema<BatchMemoryUsage>& spec) {
    const auto plugin = plugin_section(spec, "batchMemoryUsage",
                                       "Evicts batch when the node's memory use reaches `at`, as Koordinator does. "
                                       "sublet's own rule is `memoryPressure`.");
    describe_usage(plugin);
  }

  [[nodiscard]] Findings find(const EvictionContext& context) const {
    return find_memory(context.snapshot, *this, "BEMemoryEvict");
  }
};

template PluginHooks plugin_hooks_of<BatchMemoryUsage>();

struct MemoryUsage : UsageRules {
  MemoryUsage() : UsageRules{{.enabled = false, .pause = 4s, .victims = Victims::opted_in}} {}

  static void describe(const Schema<MemoryUsage>& spec) {
    const auto plugin = plugin_section(
        spec, "memoryUsage", "Like `batchMemoryUsage`, but it evicts any pod that opts in, services included.");
    describe_usage(plugin);
  }

  [[nodiscard]] Findings find(const EvictionContext& context) const {
    return find_memory(context.snapshot, *this, "MemoryEvict");
  }
};

template PluginHooks plugin_hooks_of<MemoryUsage>();

struct CpuUsage : UsageRules {
  CpuUsage() : UsageRules{{.enabled = false, .tolerance = 1min, .pause = 20s, .victims = Victims::opted_in}} {}

  static void describe(const Schema<CpuUsage>& spec) {
    const auto plugin = plugin_section(
        spec, "cpuUsage", "Evicts pods that opt in, services included, when the node's CPU use reaches `at`.");
    describe_usage(plugin);
  }

  [[nodiscard]] Findings find(const EvictionContext& context) const {
    const Node& node = context.snapshot.node;
    const auto excess = excess_of(node.cpu_used, node.cpu_capacity, *this);
    if (!excess) return {};
    return {{
        .reason = fmt::format("the node uses {} CPU of its {} CPU ({} or more)", *node.cpu_used, node.cpu_capacity,
                              excess->over),
        .gap = excess->gap,
        .holders = holders_in(context.snapshot, [](const Pod& pod) { return pod.usage.cpu; }),
        .describe = [](std::int64_t count) { return "this pod uses " + with_resource(Millicores{count}); },
        .unrelieved = fmt::format("eviction cannot bring the node's CPU use down to {}", until),
        .has_eased = excess->over != at,
        .annotation_name = "CPUEvict",
    }};
  }
};

template PluginHooks plugin_hooks_of<CpuUsage>();

}  // namespace sublet::strategies
