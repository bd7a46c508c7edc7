#include "cluster/rollout_monitor.h"

#include <algorithm>

#include "base/log.h"
#include "policy/rollout_status.h"
#include "strategies/eviction/manager.h"
#include "strategies/memory/memory_throttle.h"
#include "syntax/printer.h"

namespace sublet::agent {
namespace {

constexpr const char* kWithdrawals = "withdrawals";
constexpr Duration kLongestSample = 30s;  // A longer gap was not watched.

rollout::Reading reading_of(const Pod& pod, const StrategyState& strategy_state) {
  const auto is_lifted = [&](const auto& each) { return each.first.pod == pod.name; };
  const auto at_most_all = [](std::optional<BasisPoints> share) { return std::min(share, std::optional(100_pct)); };
  std::optional<BasisPoints> beyond_objective;
  if (pod.latency && pod.latency->value) beyond_objective = pod.latency->value > pod.latency->target ? 100_pct : 0_pct;
  return {pod.uid,
          to_string(pod.name),
          pod.pod_class == PodClass::service,
          {at_most_all(pod.usage.throttled), pod.usage.cpu_wait, at_most_all(pod.usage.memory_stall), beyond_objective},
          pod.usage.memory_stall > 0_pct &&
              std::ranges::any_of(strategy_state.own.of<strategies::ThrottleState>().lifted, is_lifted)};
}

}  // namespace

RolloutMonitor::RolloutMonitor(EventLoop& loop, StateWorker& state_worker, kube::Events& events,
                               const std::string& node_name)
    : events_(events), store_(loop, state_worker, [] { return true; }), observer_(node_name) {}

void RolloutMonitor::recall(const StateDir& state) {
  const Result<> recalled = store_.recall(state.path() + "/rollouts.db", [this](const auto& key, const auto& entry) {
    withdrawals_[key.second] = read_evidence(entry);
  });
  if (!recalled) {
    log::warning("{}; until that file is removed, a restart rejoins every rollout", recalled.error().message);
  }
}

void RolloutMonitor::follow(const std::vector<rollout::Assignment>& assignments) {
  if (assignments_ == assignments) return;
  assignments_ = assignments;
  observer_.follow(assignments);
  std::erase_if(withdrawals_, [&](const auto& each) {
    const bool is_over = std::ranges::none_of(assignments, [&](const auto& one) { return one.trial.id == each.first; });
    if (is_over) store_.set({kWithdrawals, each.first}, std::nullopt);
    return is_over;
  });
  for (const auto& [id, evidence] : withdrawals_) observer_.resume(evidence);
}

void RolloutMonitor::note_change(const PodObject& before, const PodObject& after) {
  using rollout::Signal;
  const PodFailures& was = before.failures;
  const PodFailures& is = after.failures;
  const std::string& uid = after.pod.uid;
  if (is.restarts > was.restarts) observer_.note(uid, Signal::restarts);
  if (is.is_evicted) observer_.note(uid, Signal::evictions);
  if (!std::ranges::includes(was.oom_kills, is.oom_kills)) {
    observer_.note(uid, Signal::oom_kills, !was.oom_kills.empty());
  }
}

void RolloutMonitor::note_round(const NodeObject& node, const Snapshot& snapshot, const Plan& plan,
                                const StrategyState& strategy_state) {
  for (const Eviction& eviction : plan.evictions) {
    const auto pod = std::ranges::find(snapshot.pods, eviction.pod, &Pod::name);
    if (eviction.plugin != strategies::kDrainPlugin) observer_.note(pod->uid, rollout::Signal::evictions);
  }
  const auto before = std::exchange(sampled_at_, snapshot.cpu_sampled_at);
  if (!before || before == sampled_at_) return;
  std::vector<rollout::Reading> readings;
  readings.reserve(snapshot.pods.size());
  for (const Pod& pod : snapshot.pods) {
    if (!pod.overrides.is_exempt) readings.push_back(reading_of(pod, strategy_state));
  }
  observer_.record(readings, std::min(*sampled_at_ - *before, kLongestSample));

  for (const rollout::Evidence& seen : observer_.evidence()) {
    if (seen.withdrawn.empty() || !withdrawals_.insert_or_assign(seen.trial, seen).second) continue;
    const std::string note =
        fmt::format("back to the stable revision, out of the rollout {}: {}", seen.trial, seen.withdrawn);
    log::warning("{}", note);
    events_.record({"Node", {"", node.node.name}, node.uid, true, "RolloutWithdrawn", "Guard", note});
    store_.set({kWithdrawals, seen.trial}, to_json_line(to_tree(seen)));
  }
}

std::set<std::string> RolloutMonitor::withdrawn() const {
  std::set<std::string> ids;
  for (const auto& [id, evidence] : withdrawals_) ids.insert(id);
  return ids;
}

std::optional<Duration> RolloutMonitor::report_period() const {
  if (!assignments_ || assignments_->empty()) return std::nullopt;
  const auto shortest = std::ranges::min(*assignments_, {}, [](const auto& each) { return each.trial.hold; });
  return std::clamp<Duration>(shortest.trial.hold / 4, 5s, 1min);
}

}  // namespace sublet::agent
