#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "strategies/decide.h"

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

inline Plan plan_for(const Snapshot& snapshot, const std::optional<Policy>& policy = Policy{}) {
  return strategies::decide(snapshot, policy, {}).plan;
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
