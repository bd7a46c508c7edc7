#include <algorithm>
#include <utility>

#include "strategies/strategy.h"

namespace sublet::strategies {
namespace {

constexpr Bytes kWorthProtecting = 32_MiB;
constexpr Duration kOutlastsBatch = 10min;  // So that jobs which come and go do not have it written again and again.

void report_claim(Plan& plan, const Pod& pod, const CacheClaim& claim, Instant now) {
  if (now < claim.excused_until) {
    plan.skips.push_back({Target::of(pod), std::nullopt,
                          "it kept reading back its page cache when batch made room, so batch makes room no longer",
                          Skip::Kind::replaced});
  }
  // To tell whether one of its containers is at a limit of its own.
  if (pod.usage.refaults > Bytes{} && pod.containers.size() > 1)
    plan.needs.probes.push_back({.pod = pod.name, .memory_from = Bytes{}});
  if (!claim.episode) return;
  plan.needs.sample_soon = true;
  plan.limits.push_back({.resource = HarmLimit::Resource::page_cache,
                         .amount = (pod.usage.working_cache + claim.owed - claim.proven).count,
                         .stage = LimitStage::trial,
                         .lasted = now - claim.episode->since,
                         .complaint = {Symptom::refaults, pod.name,
                                       fmt::format("{} read back {} of lost cache in a second", to_string(pod.name),
                                                   claim.episode->refaults)}});
}

// Each change is journaled, so a value leaves room to grow and stays while it is about right.
Bytes steady(Bytes wanted, Bytes earlier) {
  return wanted <= earlier && wanted >= earlier - earlier / 3 ? earlier : wanted + wanted / 8;
}

}  // namespace

// memory.low for services' working sets, and word of the services that are reading theirs back.
struct CacheProtection {
  struct State {
    std::map<Target, Bytes> protections;
    std::optional<Instant> batch_seen_at;
  };

  static Plan propose(const Round& round, State& state) {
    const Snapshot& snapshot = round.snapshot;
    std::map<Target, Bytes> earlier = std::exchange(state.protections, {});
    if (!round.policy.memory.enabled) return {};
    if (std::ranges::any_of(snapshot.pods, &Pod::is_batch)) state.batch_seen_at = snapshot.now;
    // It ranks services against each other and the system too, which is no business of ours on a node without batch.
    const bool is_wanted =
        snapshot.node.kernel.memory_high && state.batch_seen_at && snapshot.now - *state.batch_seen_at < kOutlastsBatch;
    Plan plan;
    const auto protect = [&](const Target& target, Bytes amount, const char* reason) {
      plan.writes.push_back({target, Knob::memory_low, amount, reason});
    };
    std::map<Target, Bytes> sums;
    for (const Pod& pod : snapshot.pods) {
      Bytes cache = pod.usage.working_cache;
      if (const auto claim = round.shared.working_sets.claims.find(pod.uid);
          claim != round.shared.working_sets.claims.end()) {
        report_claim(plan, pod, claim->second, snapshot.now);
        cache += claim->second.owed - claim->second.proven;
      }
      if (cache < kWorthProtecting / 2 || !is_wanted || pod.overrides.is_exempt || pod.is_static) continue;
      const Target target = Target::of(pod);
      if (cache < kWorthProtecting && !earlier.contains(target)) continue;
      const Bytes amount = state.protections[target] =
          steady(pod.usage.memory.value_or(Bytes{}) + cache, earlier[target]);
      protect(target, amount, "its working set");
      // Siblings that claim more than their parent has share it by their use.
      for (const Container& container : pod.containers)
        protect(Target::of(pod, container), amount, "its pod's working set");
      plan.needs.probes.push_back({pod.name});
      for (const Target& group : groups_above(pod)) sums[group] += amount;
    }
    for (const auto& [group, sum] : sums) protect(group, sum, "the sum of its pods' working sets");
    return plan;
  }
};

SUBLET_RECORD(CacheProtection::State, protections, batchSeenAt)

template StrategyHooks hooks_of<CacheProtection>();

}  // namespace sublet::strategies
