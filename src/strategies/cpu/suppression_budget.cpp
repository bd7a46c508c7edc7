#include "strategies/cpu/suppression.h"

#include <algorithm>

namespace sublet::strategies {
namespace {

constexpr Millicores kLeastQuota = 20_mcpu;
constexpr Millicores kLeastCpuset = kOneCpu * 2;
// These are of the node's capacity.
constexpr BasisPoints kDeadBand = 1_pct;
constexpr BasisPoints kRisePerSample = 10_pct;
constexpr BasisPoints kWorthACut = 2_pct;

Millicores in_whole_cpus(Millicores cpu) { return kOneCpu * ((cpu + 999_mcpu).count / kOneCpu.count); }

// A pod that has not been measured is part of what the node uses beyond its pods.
void weigh(Suppression::State& state, const Snapshot& snapshot, const Suppression& policy) {
  const Node& node = snapshot.node;
  Millicores of_pods;
  Millicores of_services;
  state.outside_use = {};
  for (const Pod& pod : snapshot.pods) {
    const Millicores used = pod.usage.cpu.value_or(0_mcpu);
    of_pods += used;
    if (pod.qos_class == QosClass::best_effort) continue;
    state.outside_use += used;
    if (!pod.is_batch()) of_services += used;
  }
  const Millicores of_system = std::max(*node.cpu_used - of_pods, node.cpu_reserved);
  state.budget = std::max(share_of(node.cpu_capacity, policy.threshold) - of_services - of_system,
                          share_of(node.cpu_capacity, policy.minimum));
}

bool is_negligible(Millicores from, Millicores to, Millicores capacity) {
  return to != kLeastQuota && std::max(to - from, from - to) < share_of(capacity, kDeadBand);
}

}  // namespace

void follow_load(Suppression::State& state, const Snapshot& snapshot, const Suppression& policy) {
  if (!snapshot.node.cpu_used || (state.allowed && state.sampled_at == snapshot.cpu_sampled_at)) return;
  state.sampled_at = snapshot.cpu_sampled_at;
  weigh(state, snapshot, policy);

  const Millicores capacity = snapshot.node.cpu_capacity;
  const bool by_quota = policy.means == Suppression::Means::quota;
  const Millicores goal =
      by_quota ? std::max(state.budget, kLeastQuota) : std::max(in_whole_cpus(state.budget), kLeastCpuset);
  const Millicores rise = share_of(capacity, kRisePerSample);
  const Millicores most = state.allowed ? *state.allowed + (by_quota ? rise : in_whole_cpus(rise)) : goal;
  state.rising = goal > most;
  if (by_quota && state.allowed && is_negligible(*state.allowed, goal, capacity)) return;
  state.allowed = std::min(goal, most);
}

Needs needs_of(const Suppression::State& state, Millicores capacity) {
  return {.sample_soon = state.rising,
          .cpu_range = std::pair(state.outside_use - share_of(capacity, kRisePerSample),
                                 state.outside_use + share_of(capacity, kWorthACut))};
}

}  // namespace sublet::strategies
