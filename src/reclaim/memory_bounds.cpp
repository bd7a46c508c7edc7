#include <algorithm>
#include <utility>

#include "reclaim/strategies.h"

namespace sublet::reclaim {
namespace {

constexpr BasisPoints kRoom = 5_pct;  // Of capacity.

// What the limits above a group leave for it.
struct Space {
  Bytes room{std::numeric_limits<std::int64_t>::max()};
  Bytes ceiling = room;
  Bytes free = room;
  Bytes free_beside_cache = room;  // Of services.
  bool is_known = true;
};

Space space_under(MemoryScope scope, const Node& node, const MemoryPolicy& rules) {
  Space space;
  for (const MemoryBound& bound : node.memory) {
    if (bound.scope > scope) continue;
    const Bytes room = share_of(bound.capacity, kRoom);
    const Bytes ceiling = share_of(bound.capacity, rules.kill_at);
    const Bytes free = ceiling - bound.used.value_or(Bytes{});
    // A limit lags behind what is wanted by up to half the room.
    const Bytes cache = bound.working_cache + std::min(bound.working_cache / 8, room / 2);
    space = {std::min(space.room, room), std::min(space.ceiling, ceiling), std::min(space.free, free),
             std::min(space.free_beside_cache, free - cache), space.is_known && bound.used};
  }
  return space;
}

struct Holdings {
  std::optional<Bytes> used;
  Bytes needed;  // What the group must be able to hold, however full the node is.
  Bytes spare;   // What it keeps beyond its use, even from the page cache of services.
};

// Sets limits at which a group would bring the node to killAt. The agent acts before that: these are for growth that
// outruns it, and for when it is dead. The kernel then kills inside the group, and not among the services. Page cache
// counts toward a limit, so batch that reads much also pushes out only its own.
class Bounder {
 public:
  Bounder(const Snapshot& snapshot, const MemoryPolicy& rules, Carryover& carryover)
      : node_(snapshot.node),
        rules_(rules),
        earlier_(std::exchange(carryover.memory_bounds, {})),
        bounds_(carryover.memory_bounds) {}

  void remember(const Target& target, Bytes limit) { earlier_.emplace(target, limit); }

  std::optional<Bytes> bound(const Target& target, MemoryScope scope, const Holdings& holds) {
    const Space space = space_under(scope, node_, rules_);
    const auto earlier = earlier_.find(target);
    std::optional<Bytes> limit = earlier != earlier_.end() ? std::optional(earlier->second) : std::nullopt;
    if (space.is_known && holds.used) {
      const Bytes used = *holds.used;
      const Bytes most = std::max(used + space.free, std::min(holds.needed, space.ceiling - space.room) + space.room);
      const Bytes for_cache = space.free - space.free_beside_cache;
      const Bytes wanted =
          std::max({most - for_cache, std::min(most, used + holds.spare + space.room), used + space.room});
      // Each change is journaled, so small ones are not made.
      if (!limit || std::max(*limit - wanted, wanted - *limit) > space.room / 2) {
        limit = 1_MiB * (wanted / (1_MiB).count).count;
      }
    }
    if (limit) bounds_.emplace(target, *limit);
    return limit;
  }

 private:
  const Node& node_;
  const MemoryPolicy& rules_;
  std::map<Target, Bytes> earlier_;
  std::map<Target, Bytes>& bounds_;
};

}  // namespace

Plan plan_memory_bounds(const Snapshot& snapshot, const Policy& policy, Carryover& carryover) {
  const Node& node = snapshot.node;
  if (!node.has_groups() || node.memory.empty() || !policy.memory.enabled) {
    carryover.memory_bounds.clear();
    return {};
  }
  Plan plan;
  Bounder bounder(snapshot, policy.memory, carryover);
  Holdings group{Bytes{}};
  for (const Pod& pod : snapshot.pods) {
    const Bytes used = pod.usage.memory.value_or(Bytes{});
    // A pod can ask for anything. Only one that the kubelet has admitted has a cgroup to be measured in.
    const Bytes request =
        pod.usage.memory ? std::max(pod.lent.requests.memory, pod.reserved.memory).value_or(Bytes{}) : Bytes{};
    if (pod.in_best_effort_group()) {
      *group.used += used;
      // Those that are not batch, such as kube-proxy, can double at once.
      group.needed += pod.is_batch() ? std::max(used, request) : used * 2;
      if (!pod.is_batch()) group.spare += used + pod.usage.working_cache;
    } else if (pod.is_batch()) {
      const auto limit = bounder.bound(Target::of(pod), pod.memory_scope, {pod.usage.memory, request});
      // Its own limit stays where that is the tighter.
      if (!limit || (pod.limits.memory && limit >= pod.limits.memory)) continue;
      plan.writes.push_back({Target::of(pod), Knob::memory_limit, *limit, "a batch pod may not fill the node"});
    }
  }
  if (node.best_effort_use) group.used = node.best_effort_use;
  if (node.best_effort_limit) bounder.remember(Target::best_effort_group(), *node.best_effort_limit);
  if (const auto limit = bounder.bound(Target::best_effort_group(), node.memory.back().scope, group)) {
    plan.writes.push_back({Target::best_effort_group(), Knob::memory_limit, *limit,
                           "batch, with its page cache, may have only what services leave"});
  }
  return plan;
}

}  // namespace sublet::reclaim
