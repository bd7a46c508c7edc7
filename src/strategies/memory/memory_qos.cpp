#include <algorithm>

#include "strategies/memory/memory_throttle.h"

namespace sublet::strategies {
namespace {

struct Protection {
  Bytes min;
  Bytes low;
};

Protection protection_for(const MemoryAmounts& amounts, const MemorySettings& settings, BasisPoints min_ceiling) {
  const Bytes min = share_of(amounts.request, settings.min.value_or(0_pct));
  return {amounts.limit ? std::min(min, share_of(*amounts.limit, min_ceiling)) : min,
          share_of(amounts.request, settings.low.value_or(0_pct))};
}

Protection protect(Plan& plan, const Target& target, const MemoryAmounts& amounts, const Tuned<MemorySettings>& tuned,
                   BasisPoints min_ceiling) {
  const MemorySettings& settings = tuned.settings;
  const auto [min, low] = protection_for(amounts, settings, min_ceiling);
  const auto reason = [&](BasisPoints share, std::string_view remark) {
    return fmt::format("{} of its request of {}{}, by {}", share, amounts.request, remark, tuned.source);
  };
  if (min > Bytes{}) {
    const bool is_held = min < share_of(amounts.request, *settings.min);
    plan.writes.push_back({target, Knob::memory_min, min,
                           reason(*settings.min, is_held ? fmt::format(", cut to {} of its limit", min_ceiling) : "")});
  }
  if (low > Bytes{}) {
    plan.writes.push_back(
        {target, Knob::memory_low, std::max(low, min), reason(*settings.low, low < min ? ", raised to its min" : "")});
  }
  return {min, low};
}

void group_kills(Plan& plan, const Target& target, bool as_one, const std::string& source) {
  plan.writes.push_back({target, Knob::oom_group, Number{as_one ? 1 : 0},
                         fmt::format("an OOM kill ends {}, by {}", as_one ? "all of it" : "one process", source)});
}

void group_kills(Plan& plan, const Pod& pod, const Tuned<MemorySettings>& tuned) {
  const OomGroup group = tuned.settings.oom_group.value_or(OomGroup::unchanged);
  if (group == OomGroup::unchanged) return;
  for (const Container& container : pod.containers) {
    group_kills(plan, Target::of(pod, container), group != OomGroup::process, tuned.source);
  }
  const bool is_its_only_container = pod.containers.empty() && group == OomGroup::container;
  if (group >= OomGroup::pod || is_its_only_container) group_kills(plan, Target::of(pod), true, tuned.source);
}

void group_kills_of_classes(Plan& plan, const Snapshot& snapshot, const Policy& policy) {
  for (const auto& [of, qos_class, target] :
       {std::tuple{MemoryClass::pinned, QosClass::guaranteed, Target::root_group()},
        {MemoryClass::services, QosClass::burstable, Target::burstable_group()},
        {MemoryClass::batch, QosClass::best_effort, Target::best_effort_group()}}) {
    if (memory_qos_of(of, policy.memory_qos).oom_group != OomGroup::qos_class) continue;
    const bool holds_the_system = std::ranges::any_of(snapshot.pods, [group = qos_class](const Pod& pod) {
      return pod.qos_class == group && (pod.pod_class == PodClass::system || pod.is_static);
    });
    if (qos_class == QosClass::guaranteed || holds_the_system) {
      plan.skips.push_back({target, Knob::oom_group, "one OOM kill would end system, static or exempt pods too"});
    } else {
      group_kills(plan, target, true, source_of(Knob::oom_group, nullptr, policy));
    }
  }
}

// A group's protection is capped by that of each group above it.
void protect_groups(Plan& plan, const std::map<Target, Protection>& sums, const Node& node) {
  for (const auto& [target, sum] : sums) {
    for (const auto& [knob, amount] : {std::pair{Knob::memory_min, sum.min}, {Knob::memory_low, sum.low}}) {
      if (amount == Bytes{}) continue;
      plan.writes.push_back({target, knob, std::min(amount, node.memory.front().capacity), "the sum of its pods'"});
    }
    if (target != Target::root_group() || sum.min + sum.low == Bytes{} || !node.kubelet) continue;
    if (const std::string& parent = node.kubelet->unprotected_parent; !parent.empty()) {
      plan.skips.push_back(
          {target, Knob::memory_low,
           fmt::format("{} has no protection, so pods have none when the whole node is short", parent)});
    }
  }
}

bool does_anything(const MemorySettings& settings) {
  return settings.enabled == true && (settings.min > 0_pct || settings.low > 0_pct || settings.high > 0_pct ||
                                      settings.reclaim_at > 0_pct || settings.oom_group > OomGroup::unchanged);
}

}  // namespace

// memory.min, low, high and oom.group, and background reclaim.
struct MemoryQos {
  using State = ThrottleState;

  static Plan propose(const Round& round, State& state) {
    const Snapshot& snapshot = round.snapshot;
    const Policy& policy = round.policy;
    if (!snapshot.node.has_groups()) return {};
    const MemoryQosPolicy& rules = policy.memory_qos;
    const bool is_supported = snapshot.node.kernel.memory_high;
    bool is_wanted = rules.best_effort_high > 0_pct;
    Plan plan;
    MemoryThrottle throttle(snapshot, state);
    std::map<Target, Protection> sums;
    for (const Pod& pod : snapshot.pods) {
      const Tuned<MemorySettings> tuned = memory_qos_of(pod, policy);
      if (!does_anything(tuned.settings)) continue;
      is_wanted = true;
      if (!is_supported) break;
      plan.needs.probes.push_back({.pod = pod.name, .memory_from = throttle.lowest_mark(pod, tuned.settings)});
      for (const Container& container : pod.containers) {
        protect(plan, Target::of(pod, container), amounts_of(pod, container), tuned, rules.min_ceiling);
      }
      const Protection own = protect(plan, Target::of(pod), amounts_of(pod), tuned, rules.min_ceiling);
      for (const Target& group : groups_above(pod))
        sums[group] = {sums[group].min + own.min, sums[group].low + own.low};
      group_kills(plan, pod, tuned);
      throttle.hold(plan, pod, tuned);
      throttle.reclaim(plan, pod, tuned);
    }
    if (!is_supported) {
      if (is_wanted) plan.skips.push_back({Target::node(), Knob::memory_min, "memory QoS needs cgroup v2"});
      return plan;
    }
    protect_groups(plan, sums, snapshot.node);
    group_kills_of_classes(plan, snapshot, policy);
    throttle.hold_best_effort(plan, policy);
    return plan;
  }
};

template StrategyHooks hooks_of<MemoryQos>();

}  // namespace sublet::strategies
