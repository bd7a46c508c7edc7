#include <algorithm>

#include "strategies/eviction/plugin.h"

namespace sublet::strategies {
namespace {

// Of a group. A batch pod that has been moved leaves some pages behind, such as those that it shares.
constexpr BasisPoints kResidue = 1_pct;

Finding shortage_on(const Snapshot& snapshot, const numa::NumaGroup& group, Bytes gap, std::string reason) {
  const std::string nodes = numa::name_nodes(group.nodes);
  return {
      .subject = nodes,
      .reason = std::move(reason),
      .gap = gap.count,
      .holders = holders_in(snapshot, [&](const Pod& pod) { return snapshot.node.numa->held_by(pod, group.nodes); }),
      .describe = [](std::int64_t bytes) { return fmt::format("this pod uses {} of memory there", Bytes{bytes}); },
      .unrelieved = fmt::format("eviction cannot free enough of NUMA {}", nodes),
      .is_shortage = true,
      .negligible = share_of(group.allocatable, kResidue).count,
      .slack = share_of(group.allocatable, kResidue).count,
  };
}

Bytes held_by_batch(const Snapshot& snapshot, const numa::NumaGroup& group) {
  Bytes sum;
  for (const Pod& pod : snapshot.pods) sum += snapshot.node.numa->held_by(pod, group.nodes).value_or(Bytes{});
  return sum;
}

}  // namespace

struct NumaMemoryPressure : UsageRules {
  NumaMemoryPressure() : UsageRules{{.pause = 4s}, 90_pct, 88_pct} {}

  static void describe(const Schema<NumaMemoryPressure>& spec) {
    const auto plugin = plugin_section(spec, "numaMemoryPressure",
                                       "Evicts batch from NUMA nodes that have pinned pods and are nearly full.");
    describe_use_span(plugin, "Start evicting at this share of those NUMA nodes' memory.");
  }

  [[nodiscard]] Findings find(const EvictionContext& context) const {
    const auto& [snapshot, policy, earlier, outlook] = context;
    Findings findings;
    for (const numa::NumaGroup& group : earlier.numa.groups) {
      const std::optional<Bytes> available = snapshot.node.numa->available_in(group.nodes);
      // Pinned pods may fill their own nodes.
      if (!available || held_by_batch(snapshot, group) <= share_of(group.allocatable, kResidue)) continue;
      const Bytes capacity = snapshot.node.numa->machine.ordinary_memory_in(group.nodes);
      const Bytes used = capacity - *available;
      if (used <= share_of(capacity, until)) continue;
      const bool has_eased = used < share_of(capacity, at);
      findings.push_back(
          shortage_on(snapshot, group, used - share_of(capacity, until),
                      fmt::format("{} of the {} of NUMA {} is in use (over {}), and pods are pinned there", used,
                                  capacity, numa::name_nodes(group.nodes), has_eased ? until : at)));
      findings.back().has_eased = has_eased;
    }
    return findings;
  }
};

template PluginHooks plugin_hooks_of<NumaMemoryPressure>();

struct NumaLentMemory : PluginRules {
  NumaLentMemory() : PluginRules{.tolerance = 15s, .pause = 4s} {}

  static void describe(const Schema<NumaLentMemory>& spec) {
    plugin_section(spec, "numaLentMemory",
                   "Evicts batch that uses memory which is promised to pinned pods, if moving it to other NUMA nodes "
                   "did not free enough.");
  }

  static Findings find(const EvictionContext& context) {
    Findings findings;
    for (const numa::NumaGroup& group : context.earlier.numa.groups) {
      const Bytes held = held_by_batch(context.snapshot, group);
      if (held <= group.unpromised() + share_of(group.allocatable, kResidue)) continue;
      findings.push_back(shortage_on(
          context.snapshot, group, held - group.unpromised(),
          fmt::format("batch uses {} of the memory of NUMA {}, where only {} is not promised to pinned pods", held,
                      numa::name_nodes(group.nodes), group.unpromised())));
    }
    return findings;
  }
};

template PluginHooks plugin_hooks_of<NumaLentMemory>();

struct NumaUnplaced : PluginRules {
  NumaUnplaced() : PluginRules{.enabled = false, .severity = Severity::soft, .victims = Victims::shared} {}

  static void describe(const Schema<NumaUnplaced>& spec) {
    plugin_section(spec, "numaUnplaced",
                   "Evicts a pod that fits no NUMA nodes and would run unpinned, so that its replacement may land "
                   "elsewhere. It takes only a pod that has an owner, and that sublet failed to place before it "
                   "started, in the last 5 minutes. To avoid a loop, it then leaves that owner's pods alone for a "
                   "minute. That pause doubles with each eviction, up to 64 minutes.");
  }

  static Findings find(const EvictionContext& context) {
    Findings findings;
    for (const auto& [name, why] : context.earlier.numa.unplaced) {
      const Pod& pod = *std::ranges::lower_bound(context.snapshot.pods, name, {}, &Pod::name);
      findings.push_back({.subject = pod.uid, .reason = why, .gap = 1, .holders = {{&pod, 1}}, .is_of_one_pod = true});
    }
    return findings;
  }
};

template PluginHooks plugin_hooks_of<NumaUnplaced>();

}  // namespace sublet::strategies
