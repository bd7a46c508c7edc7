#include <algorithm>

#include "reclaim/strategies.h"

namespace sublet::reclaim {
namespace {

constexpr BasisPoints kHysteresis = 2_pct;
constexpr BasisPoints kSlack = 1_pct;  // Of capacity, shared out: room to keep working and to start.
constexpr Bytes kLeastSlack = 4_MiB;

void hold(Plan& plan, const Pod& pod, Bytes ceiling, const std::string& reason, const KernelFeatures& kernel) {
  if (kernel.memory_high) {
    plan.writes.push_back({Target::of(pod), Knob::memory_high, ceiling, reason, Lifetime::supervised});
    return;
  }
  // A hard limit would have the kernel kill. Starving a pod of CPU slows its growth as memory.high does.
  plan.skips.push_back({Target::of(pod), Knob::memory_high,
                        "cgroup v1 has none: replaced by a CPU cap once the pod grows", Skip::Kind::replaced});
  if (pod.usage.memory > ceiling && pod.ending == Ending::no) {
    plan.writes.push_back({Target::of(pod), Knob::cpu_limit, kLeastCpuLimit,
                           fmt::format("it grew past {}, and {}", ceiling, reason), Lifetime::supervised});
  }
}

void hold_all(Plan& plan, const Snapshot& snapshot, const MemoryBound& bound, MemoryHoldState& state) {
  const std::vector<const Pod*> pods = snapshot.batch_pods(bound.scope);
  std::map<std::string, Bytes> ceilings;
  for (const Pod* pod : pods) {
    if (!pod->usage.memory) continue;
    const Bytes slack = std::max(share_of(bound.capacity, kSlack) / std::ssize(pods), kLeastSlack);
    const auto earlier = state.ceilings.find(pod->uid);
    const Bytes ceiling = earlier != state.ceilings.end() ? earlier->second : *pod->usage.memory + slack;
    ceilings.emplace(pod->uid, ceiling);
    hold(plan, *pod, ceiling, state.reason, snapshot.node.kernel);
  }
  state.ceilings = std::move(ceilings);
}

}  // namespace

Plan plan_memory_hold(const Snapshot& snapshot, const Policy& policy, Carryover& carryover) {
  const MemoryPolicy& rules = policy.memory;
  if (!rules.enabled || rules.longest_hold == 0s) {
    carryover.memory_hold.clear();
    return {};
  }
  Plan plan;
  for (const Pod* pod : snapshot.batch_pods()) {
    plan.standby.push_back({Target::of(*pod), snapshot.node.kernel.memory_high ? Knob::memory_high : Knob::cpu_limit});
  }
  for (const MemoryBound& bound : snapshot.node.memory) {
    const BasisPoints threshold = rules.hold_at - (carryover.memory_hold.contains(bound.scope) ? kHysteresis : 0_pct);
    if (!bound.used || bound.needed() < share_of(bound.capacity, threshold)) {
      carryover.memory_hold.erase(bound.scope);
      continue;
    }
    const std::string reason =
        fmt::format("batch may not grow while {} is over {} full", describe(bound.scope), rules.hold_at);
    MemoryHoldState& state =
        carryover.memory_hold.try_emplace(bound.scope, MemoryHoldState{snapshot.now, reason}).first->second;
    if (snapshot.now - state.since < rules.longest_hold) {
      hold_all(plan, snapshot, bound, state);
    } else if (!snapshot.batch_pods(bound.scope).empty()) {
      // A held pod with nothing to reclaim would crawl for ever. Let go, it either fits or is evicted.
      plan.skips.push_back({Target::node(), Knob::memory_high,
                            fmt::format("the hold on batch's growth ended after {}", to_string(rules.longest_hold))});
    }
  }
  return plan;
}

}  // namespace sublet::reclaim
