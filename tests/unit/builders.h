#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "policy/policy_reader.h"
#include "policy/round_record.h"
#include "strategies/cpu/cpu_cap.h"
#include "strategies/decide.h"
#include "strategies/table.h"
#include "syntax/parser.h"
#include "syntax/printer.h"

namespace sublet {

template <class Unit>
std::ostream& operator<<(std::ostream& out, Amount<Unit> amount) {
  return out << amount.count;
}

inline Pod batch(const std::string& name, Bytes memory, std::int32_t priority = 0) {
  return {.name = {"jobs", name},
          .uid = name,
          .pod_class = PodClass::batch,
          .priority = priority,
          .usage = {.memory = memory}};
}

inline Pod service(const std::string& name, Bytes memory) {
  return {.name = {"shop", name}, .uid = name, .usage = {.memory = memory}};
}

// Four cores and 1000 MiB, so that 10 MiB is one percent. The pods are all that uses memory.
inline Snapshot node_with(std::vector<Pod> pods) {
  Bytes used;
  Bytes cache;
  for (const Pod& pod : pods) {
    used += pod.usage.memory.value_or(0_MiB);
    cache += pod.usage.cache.value_or(0_MiB);
  }
  return {.now = Instant(1h),
          .node = {.cpu_capacity = 4000_mcpu, .memory = {{.capacity = 1000_MiB, .used = used, .cache = cache}}},
          .pods = std::move(pods)};
}

// The same as decide(). Now and then it goes by way of the round's record, so that a simulation shows any loss.
inline strategies::Decision decide_or_replay(const Snapshot& snapshot, const Policy& policy, StrategyState state) {
  if (snapshot.now.time_since_epoch() % 100s != 0s) return strategies::decide(snapshot, policy, std::move(state));
  const auto text = to_json_line(round_document({snapshot, std::nullopt, std::move(state)}));
  RoundInput input = read_round(parse_document(text, "").value());
  return strategies::decide(input.snapshot, policy, std::move(input.state));
}

inline Plan plan_for(const Snapshot& snapshot, const std::optional<Policy>& policy = Policy{}) {
  return strategies::decide(snapshot, policy, {}).plan;
}

// What one strategy proposes, by its name in the table.
inline Plan propose(std::string_view name, const Snapshot& snapshot, const Policy& policy, StrategyState& state,
                    const Plan& earlier = {}) {
  const auto all = strategies::all_strategies();
  return std::ranges::find(all, name, &strategies::Strategy::name)->hooks().propose({snapshot, policy, earlier, state});
}

// Lays a spec, as a user would write it, over the policy.
inline Policy& configure(Policy& policy, std::string_view spec) {
  Faults faults;
  overlay(policy, Field(parse_document(spec, "spec").value(), "spec", faults));
  if (!faults.result()) throw std::invalid_argument(faults.result().error().message);
  return policy;
}

inline Policy policy_of(std::string_view spec) {
  Policy policy;
  return configure(policy, spec);
}

// Without the texts that it was made from.
inline Policy values_of(Policy policy) {
  policy.specs.clear();
  policy.origins.clear();
  return policy;
}

// As if the CPU cap had remembered this.
inline StrategyState state_with(strategies::CpuCap::ForWaits waits) {
  StrategyState state;
  state.own.of<strategies::CpuCap::State>().waits = std::move(waits);
  return state;
}

inline Plan merge_all(std::vector<Plan> proposals) {
  Plan all;
  for (Plan& proposal : proposals) all.add(std::move(proposal));
  return merge(std::move(all));
}

inline std::optional<Value> value_of(const Plan& plan, const Target& target, Knob knob) {
  for (const Write& write : plan.writes) {
    if (write.target == target && write.knob == knob) return write.value;
  }
  return std::nullopt;
}

inline std::vector<std::string> evicted(const Plan& plan) {
  std::vector<std::string> names;
  names.reserve(plan.evictions.size());
  for (const Eviction& eviction : plan.evictions) names.push_back(eviction.pod.name);
  return names;
}

}  // namespace sublet
