#include "strategies/cpu/quota_scaler.h"

#include <algorithm>
#include <utility>

namespace sublet::strategies {
namespace {

constexpr BasisPoints kStepUp = 120_pct;
constexpr BasisPoints kStepDown = 80_pct;
constexpr BasisPoints kNearThreshold = 90_pct;
constexpr double kEarnsBelow = 0.6;  // Of the limit.

double seconds_in(Duration duration) { return std::chrono::duration<double>(duration).count(); }

double times(BasisPoints share) { return static_cast<double>(share.count) / 10'000; }

// Of the CPUs that services share. Batch gives way, so its use is no load.
std::optional<BasisPoints> load_of_services(const Snapshot& snapshot) {
  if (!snapshot.node.cpu_used) return std::nullopt;
  Millicores used = *snapshot.node.cpu_used;
  Millicores shared = snapshot.node.cpu_capacity;
  for (const Pod& pod : snapshot.pods) {
    const bool is_pinned = pod.qos_class == QosClass::guaranteed && (pod.hints.qos_label == KoordinatorQos::exclusive ||
                                                                     pod.hints.qos_label == KoordinatorQos::pinned);
    if (is_pinned || pod.is_batch()) used -= pod.usage.cpu.value_or(0_mcpu);
    if (is_pinned) shared -= pod.reserved.cpu.value_or(0_mcpu);
  }
  return shared > Millicores{} ? ratio(at_least_zero(used), shared) : 100_pct;
}

double full_credit(const BurstSettings& settings) {
  return seconds_in(*settings.budget) * (times(*settings.ceiling) - 1);
}

// The pod's quota can run out before any container's. It is then taken for that of the busiest.
const Container* stopped_by_pod(const Pod& pod) {
  const auto is_throttled = [](const Container& each) { return each.usage.throttled > 0_pct; };
  if (pod.usage.throttled <= 0_pct || std::ranges::any_of(pod.containers, is_throttled)) return nullptr;
  const auto busiest = std::ranges::max_element(pod.containers, {}, [](const Container& each) {
    return ratio(each.usage.cpu.value_or(0_mcpu), each.own.limits.cpu.value_or(0_mcpu));
  });
  return busiest != pod.containers.end() && busiest->usage.cpu > Millicores{} ? &*busiest : nullptr;
}

}  // namespace

QuotaScaler::QuotaScaler(const Snapshot& snapshot, const BurstPolicy& policy, ScalingStates& states)
    : snapshot_(snapshot), policy_(policy), states_(states), earlier_(std::exchange(states, {})) {
  const std::optional<BasisPoints> load = load_of_services(snapshot);
  if (load >= policy.node_threshold) room_ = Room::none;
  if (load && *load < share_of(policy.node_threshold, kNearThreshold)) room_ = Room::plenty;
}

bool QuotaScaler::step(ScalingState& state, const Usage& usage, bool throttled, const BurstSettings& settings) const {
  const Instant now = snapshot_.cpu_sampled_at;
  const Duration lasted = std::min(now - std::exchange(state.sampled_at, now), 2 * snapshot_.period);
  const double use = times(ratio(usage.cpu.value_or(state.base), state.base));
  if (use >= 1 || use < kEarnsBelow) state.credit += (1 - use) * seconds_in(lasted);
  state.credit = std::clamp(state.credit, -full_credit(settings), full_credit(settings));

  const Millicores before = state.quota;
  const Millicores lower = share_of(before, kStepDown);
  if (throttled || usage.cpu > lower) state.needed_at = now;
  if (room_ == Room::none || state.credit <= 0) {
    state.quota = lower;
    return lower > state.base;
  }
  if (throttled && room_ == Room::plenty) {
    state.quota = share_of(before, kStepUp);
  } else if (now - state.needed_at >= policy_.decay_after && before > state.base) {
    state.quota = lower;
    state.needed_at = now;
  }
  return state.quota > before && before < share_of(state.base, *settings.ceiling);
}

void QuotaScaler::scale(Plan& plan, const Pod& pod, const Tuned<BurstSettings>& tuned) {
  const BurstSettings& settings = tuned.settings;
  if (snapshot_.steady) {
    plan.skips.push_back({Target::node(), Knob::cpu_limit, "only a live agent sees which quotas to raise"});
    return;
  }
  const Container* busiest = stopped_by_pod(pod);
  Millicores extra;
  bool is_followed = false;
  for (const Container& container : ContainersOf(pod)) {
    const Millicores base = container.own.limits.cpu.value_or(0_mcpu);
    if (base == Millicores{}) continue;
    const bool throttled = container.usage.throttled > 0_pct || &container == busiest;
    const auto key = std::pair(pod.uid, container.name);
    const auto earlier = earlier_.find(key);
    if (earlier == earlier_.end() && !throttled) continue;
    ScalingState state =
        earlier != earlier_.end() ? earlier->second : ScalingState{base, base, full_credit(settings) / 2};
    if (state.sampled_at == Instant{}) state.sampled_at = snapshot_.cpu_sampled_at - 1ns;
    // A resize must find the quota that the runtime wrote.
    if (pod.resizing || std::exchange(state.base, base) != base) {
      state.base = state.quota = base;
      state.sampled_at = snapshot_.cpu_sampled_at;
    }
    if (state.sampled_at != snapshot_.cpu_sampled_at && step(state, container.usage, throttled, settings)) {
      plan.needs.sample_soon = true;
    }
    state.quota = std::clamp(state.quota, base, share_of(base, *settings.ceiling));

    const bool has_recovered = settings.budget == kNoBudget || state.credit >= full_credit(settings) / 2;
    if (state.quota == base && has_recovered && snapshot_.now - state.needed_at > 2 * policy_.decay_after) continue;
    states_.emplace(key, state);
    // Also for a while at its limit, so that it comes down in the kernel's order.
    plan.prerecord.push_back({Target::of(pod, container), Knob::cpu_limit});
    is_followed = true;
    if (state.quota == base) continue;
    extra += state.quota - base;
    plan.writes.push_back({Target::of(pod, container), Knob::cpu_limit, Raised{base, state.quota},
                           fmt::format("it was throttled, and has {} of its limit of {} CPU, by {}",
                                       ratio(state.quota, base), base, tuned.source),
                           Lifetime::leased});
  }
  const std::optional<Millicores> base = pod.own.limits.cpu;
  if (!base || !is_followed || pod.containers.empty()) return;
  plan.prerecord.push_back({Target::of(pod), Knob::cpu_limit});
  if (extra == Millicores{}) return;
  plan.writes.push_back({Target::of(pod), Knob::cpu_limit,
                         Raised{*base, std::min(*base + extra, share_of(*base, *settings.ceiling))},
                         fmt::format("its containers have {} CPU more than their limits", extra), Lifetime::leased});
}

}  // namespace sublet::strategies
