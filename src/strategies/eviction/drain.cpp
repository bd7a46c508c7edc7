#include "strategies/eviction/manager.h"
#include "strategies/eviction/plugin.h"

namespace sublet::strategies {
namespace {

std::string refusal_of(const Pod& pod) {
  return fmt::format("the node cannot be restored yet: the eviction of {} was refused", to_string(pod.name));
}

}  // namespace

// Every pod that holds what we lent.
struct Drain : PluginRules {
  Drain() : PluginRules{.enabled = true} {}

  static Findings find(const EvictionContext& context) {
    const Snapshot& snapshot = context.snapshot;
    // A drain can wait for the server's word, and the stored one may be that of an uninstall long ago.
    if (!context.policy.drain || !snapshot.is_listed) return {};
    Findings findings;
    for (const Pod& pod : snapshot.pods) {
      if (!snapshot.lends_to(pod)) continue;
      findings.push_back({.subject = pod.uid,
                          .reason = "the node has stopped lending, and this pod requests a batch resource",
                          .gap = 1,
                          .holders = {{&pod, 1}},
                          .unrelieved = pod.eviction == EvictionRequest::refused ? refusal_of(pod) : "",
                          .is_of_one_pod = true});
    }
    return findings;
  }
};

template PluginHooks plugin_hooks_of<Drain>();

Plan plan_latecomers(const Snapshot& snapshot, StrategyState& state) {
  if (!snapshot.is_listed) return {};
  auto& earlier = state.last_borrowers;
  if (!earlier) {
    earlier.emplace();
    for (const Pod& pod : snapshot.pods) {
      if (pod.borrows()) earlier->insert(pod.uid);
    }
  }
  Plan plan;
  for (const Pod& pod : snapshot.pods) {
    if (!snapshot.lends_to(pod) || earlier->contains(pod.uid) || pod.ending != Ending::no) continue;
    if (pod.eviction == EvictionRequest::refused) {
      plan.skips.push_back({Target::of(pod), std::nullopt, refusal_of(pod), Skip::Kind::failed});
      continue;
    }
    const Duration longest = longest_wait_for(pod, {});
    plan.evictions.push_back({pod.name, std::string(kDrainPlugin),
                              std::min(pod.grace_period.value_or(longest), longest),
                              "it was placed after the node had stopped lending"});
  }
  return plan;
}

}  // namespace sublet::strategies
