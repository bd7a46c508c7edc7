#include <algorithm>
#include <utility>

#include "reclaim/strategies.h"

namespace sublet::reclaim {
namespace {

constexpr BasisPoints kRoom = 5_pct;  // Of capacity.

// Sets limits at which a group would bring the node to killAt. The agent acts before that: these are for growth that
// outruns it, and for when it is dead. The kernel then kills inside the group, and not among the services.
class Bounder {
 public:
  Bounder(const Snapshot& snapshot, const MemoryPolicy& rules, Carryover& carryover)
      : earlier_(std::exchange(carryover.memory_bounds, {})), bounds_(carryover.memory_bounds) {
    for (const MemoryBound& bound : snapshot.node.memory) {
      room_ = std::min(room_, share_of(bound.capacity, kRoom));
      ceiling_ = std::min(ceiling_, share_of(bound.capacity, rules.kill_at));
      known_ = known_ && bound.used;
      free_ = std::min(free_, share_of(bound.capacity, rules.kill_at) - bound.used.value_or(Bytes{}));
    }
  }

  void remember(const Target& target, Bytes limit) { earlier_.emplace(target, limit); }

  // `needed` is what the group must be able to hold, however full the node is.
  void bound(Plan& plan, const Target& target, std::optional<Bytes> used, Bytes needed, const char* reason) {
    const auto earlier = earlier_.find(target);
    std::optional<Bytes> limit = earlier != earlier_.end() ? std::optional(earlier->second) : std::nullopt;
    if (known_ && used) {
      const Bytes wanted = std::max(*used + free_, std::max(*used, std::min(needed, ceiling_ - room_)) + room_);
      // Each change is journaled, so small ones are not made.
      if (!limit || std::max(*limit - wanted, wanted - *limit) > room_ / 2)
        limit = 1_MiB * (wanted / (1_MiB).count).count;
    }
    if (!limit) return;
    bounds_.emplace(target, *limit);
    plan.writes.push_back({target, Knob::memory_limit, *limit, reason});
  }

 private:
  std::map<Target, Bytes> earlier_;
  std::map<Target, Bytes>& bounds_;
  Bytes room_{std::numeric_limits<std::int64_t>::max()};
  Bytes ceiling_ = room_;
  Bytes free_ = room_;
  bool known_ = true;
};

}  // namespace

Plan plan_memory_bounds(const Snapshot& snapshot, const Policy& policy, Carryover& carryover) {
  const std::optional<Kubelet>& kubelet = snapshot.node.kubelet;
  if (!kubelet || !policy.memory.enabled) {
    carryover.memory_bounds.clear();
    return {};
  }
  Plan plan;
  Bounder bounder(snapshot, policy.memory, carryover);
  Bytes in_group;
  Bytes needed;
  for (const Pod& pod : snapshot.pods) {
    const Bytes used = pod.usage.memory.value_or(Bytes{});
    // A pod can ask for anything. Only one that the kubelet has admitted has a cgroup to be measured in.
    const Bytes request =
        pod.usage.memory ? std::max(pod.lent.requests.memory, pod.reserved.memory).value_or(Bytes{}) : Bytes{};
    if (pod.qos_class == QosClass::best_effort) {
      in_group += used;
      // Those that are not batch, such as kube-proxy, can double at once.
      needed += pod.is_batch() ? std::max(used, request) : used * 2;
    } else if (pod.is_batch()) {
      bounder.bound(plan, Target::of(pod), pod.usage.memory, request, "a batch pod may not fill the node");
      // Its own limit stays where that is the tighter.
      const auto is_moot = [&](const Write& write) {
        return write.target.pod == pod.name && pod.limits.memory && std::get<Bytes>(write.value) >= *pod.limits.memory;
      };
      if (!plan.writes.empty() && is_moot(plan.writes.back())) plan.writes.pop_back();
    }
  }
  if (kubelet->best_effort_limit) bounder.remember(Target::best_effort_group(), *kubelet->best_effort_limit);
  bounder.bound(plan, Target::best_effort_group(), kubelet->best_effort_use.value_or(in_group), needed,
                "a batch pod that has no limit yet may not fill the node");
  return plan;
}

}  // namespace sublet::reclaim
