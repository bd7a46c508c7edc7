// Thresholds on what batch requests. A pod whose deletion has begun requests nothing more.
#include "strategies/eviction/plugins.h"

namespace sublet::strategies {
namespace {

// Lendable CPU can be zero for one sample, and idle priority has already taken it back.
constexpr Duration kLongestSpike = 1min;

template <class Quantity>
using Part = std::optional<Quantity> Resources::*;

template <class Quantity>
std::optional<Quantity> request_of(const Pod& pod, Part<Quantity> part) {
  return pod.is_batch() && !pod.deleting ? pod.lent.requests.*part : std::nullopt;
}

template <class Quantity>
Quantity requested_in(const Snapshot& snapshot, Part<Quantity> part) {
  Quantity sum;
  for (const Pod& pod : snapshot.pods) sum += request_of(pod, part).value_or(Quantity{});
  return sum;
}

template <class Quantity>
void check(Findings& findings, const Snapshot& snapshot, const Plan& earlier, Part<Quantity> part,
           const RequestLimit& rules, std::string_view resource, std::string_view annotation_name) {
  const std::optional<Quantity> lendable = earlier.lendable.at_most.*part;
  if (!rules.enabled || !lendable || (rules.skip_at_zero && *lendable <= Quantity{})) return;
  const Quantity requested = requested_in(snapshot, part);
  const Quantity limit = share_of(*lendable, rules.above);
  const Quantity goal = share_of(*lendable, rules.until);
  if (requested <= goal) return;
  const bool has_eased = requested <= limit;
  findings.push_back({
      .subject = std::string(resource),
      .reason = fmt::format("batch requests {} of {}, over {} of the {} that is lendable", requested, resource,
                            has_eased ? rules.until : rules.above, *lendable),
      .gap = (requested - goal).count,
      .holders = holders_in(snapshot, [&](const Pod& pod) { return request_of(pod, part); }),
      .describe = requests<Quantity>,
      .unrelieved = fmt::format("the pods that cannot be evicted request more {} than can be lent", resource),
      .least_tolerance = std::same_as<Quantity, Millicores> ? kLongestSpike : 0s,
      .has_eased = has_eased,
      .limit = limit.count,
      .annotation_name = annotation_name,
  });
}

struct BatchUse {
  std::optional<Millicores> measured;
  Millicores unmeasured;  // The requests of those that have just started.
};

BatchUse cpu_used_by_batch(const Snapshot& snapshot) {
  BatchUse use;
  for (const Pod* pod : snapshot.batch_pods()) {
    if (pod->usage.cpu) {
      use.measured = use.measured.value_or(Millicores{}) + *pod->usage.cpu;
    } else if (pod->usage.memory) {
      use.unmeasured += pod->lent.requests.cpu.value_or(Millicores{});
    }
  }
  return use;
}

// The requests of which `supply` is that share.
Millicores carried_by(Millicores supply, BasisPoints share) {
  return {scale(supply.count, (100_pct).count, share.count)};
}

std::optional<Millicores> cpu_open_to_batch(const Node& node, const Plan& earlier, Millicores batch_use) {
  if (earlier.batch_cpu || !node.cpu_used) return earlier.batch_cpu;
  return at_least_zero(node.cpu_capacity - at_least_zero(*node.cpu_used - batch_use));
}

}  // namespace

Findings find_reclaimed_resources(const EvictionContext& context) {
  const auto& [snapshot, policy, earlier, outlook] = context;
  const ReclaimedResourcesRules& rules = policy.eviction.reclaimed_resources;
  Findings findings;
  check(findings, snapshot, earlier, &Resources::memory, rules.memory, "memory", "MemoryAllocatableEvict");
  check(findings, snapshot, earlier, &Resources::cpu, rules.cpu, "CPU", "CPUAllocatableEvict");
  return findings;
}

Findings find_cpu_starvation(const EvictionContext& context) {
  const auto& [snapshot, policy, earlier, outlook] = context;
  constexpr Millicores kTooLittleToJudgeUse = 1000_mcpu;
  const StarvationRules& rules = policy.eviction.cpu_starvation;
  const Millicores requested = requested_in(snapshot, &Resources::cpu);
  const auto [used, unmeasured] = cpu_used_by_batch(snapshot);
  if (requested == Millicores{} || !used) return {};
  const auto open = rules.supply_is_lendable ? earlier.lendable.at_most.cpu
                                             : cpu_open_to_batch(snapshot.node, earlier, *used + unmeasured);
  if (!open) return {};
  if (*open >= kTooLittleToJudgeUse && *used < share_of(*open, rules.busy)) return {};

  if (rules.until == 0_pct) return {};
  const Millicores gap =
      rules.evicts_shortfall ? share_of(requested, rules.until) - *open : requested - carried_by(*open, rules.until);
  if (gap <= Millicores{}) return {};
  const bool has_eased = *open > share_of(requested, rules.at);
  return {{
      .reason = fmt::format("batch can get {} of the {} CPU that it requests ({} or less)", *open, requested,
                            has_eased ? rules.until : rules.at),
      .gap = gap.count,
      .holders = holders_in(snapshot, [](const Pod& pod) { return request_of(pod, &Resources::cpu); }),
      .describe = requests<Millicores>,
      .unrelieved = "the batch pods that cannot be evicted are starved of CPU",
      .has_eased = has_eased,
      .limit = carried_by(*open, rules.at > 0_pct ? rules.at : rules.until).count,
      .annotation_name = "BECPUEvict",
  }};
}

}  // namespace sublet::strategies
