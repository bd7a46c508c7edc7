#include "strategies/eviction/plugins.h"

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
      .describe = holds_memory,
      .unrelieved = fmt::format("eviction cannot bring the node's memory use down to {}", rules.until),
      .has_eased = excess->over != rules.at,
      .annotation_name = annotation_name,
  }};
}

}  // namespace

Findings find_batch_memory_usage(const EvictionContext& context) {
  const auto& [snapshot, policy, earlier, outlook] = context;
  return find_memory(snapshot, policy.eviction.batch_memory_usage, "BEMemoryEvict");
}

Findings find_memory_usage(const EvictionContext& context) {
  const auto& [snapshot, policy, earlier, outlook] = context;
  return find_memory(snapshot, policy.eviction.memory_usage, "MemoryEvict");
}

Findings find_cpu_usage(const EvictionContext& context) {
  const auto& [snapshot, policy, earlier, outlook] = context;
  const Node& node = snapshot.node;
  const UsageRules& rules = policy.eviction.cpu_usage;
  const auto excess = excess_of(node.cpu_used, node.cpu_capacity, rules);
  if (!excess) return {};
  return {{
      .reason =
          fmt::format("the node uses {} of its {} CPUs ({} or more)", *node.cpu_used, node.cpu_capacity, excess->over),
      .gap = excess->gap,
      .holders = holders_in(snapshot, [](const Pod& pod) { return pod.usage.cpu; }),
      .describe = [](std::int64_t count) { return fmt::format("this pod uses {}", Millicores{count}); },
      .unrelieved = fmt::format("eviction cannot bring the node's CPU use down to {}", rules.until),
      .has_eased = excess->over != rules.at,
      .annotation_name = "CPUEvict",
  }};
}

}  // namespace sublet::strategies
