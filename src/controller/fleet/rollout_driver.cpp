#include "controller/fleet/rollout_driver.h"

#include <algorithm>

#include "base/log.h"

namespace sublet::controller {

using rollout::Phase;

RolloutDriver::RolloutDriver(kube::Client& client, kube::Events& events, const Policies& policies,
                             const Reports& reports)
    : client_(client), events_(events), policies_(policies), reports_(reports) {}

void RolloutDriver::tend() {
  if (policies_.problem()) return;
  std::erase_if(progress_, [&](const auto& each) { return policies_.find(each.first) == nullptr; });
  const bool has_cluster_policy =
      std::ranges::any_of(policies_.entries(), [](const auto& each) { return covers_every_node(each.second.item); });
  for (const auto& [name, entry] : policies_.entries()) tend(entry, progress_[name], has_cluster_policy);
}

void RolloutDriver::tend(const Policies::Entry& entry, Progress& progress, bool has_cluster_policy) {
  const StoredPolicy& policy = entry.item;
  const Instant now = Clock::now();
  if (progress.written_over == entry.version || now < progress.retry_at) return;
  if (!policy.soundness) {
    const std::string problem = "cannot read the policy " + policy.soundness.error().message;
    if (std::exchange(progress.problem, problem) != problem) log::error("{}", problem);
    return;
  }
  const std::string date = to_rfc3339(unix_milliseconds());
  rollout::State next = follow_spec(policy.state, wanted_by(policy, has_cluster_policy), date);
  const bool is_as_stored = next.canary && policy.state.canary && next.canary->trial == policy.state.canary->trial;
  if (is_as_stored && now >= progress.look_at && !reports_.problem()) {
    // Each look is another chance of a false alarm, and each write goes to every agent.
    progress.look_at = now + std::clamp<Duration>(next.canary->trial.hold / 8, 1s, 30s);
    const rollout::FleetEvidence fleet = gather(next.canary->trial);
    next = follow_evidence(std::move(next), *policy.read.steps, fleet, date);
  }
  auto write = status_write(policy, next, date);
  if (!write) return progress.problem.reset();
  progress.written_over = entry.version;
  client_.send(std::move(*write), guard_.wrap([this, name = policy.read.name, uid = entry.uid, before = policy.state,
                                               next](const kube::Reply& reply) {
    Progress& ended = progress_[name];
    if (reply.ok()) {
      ended.problem.reset();
      return announce(name, uid, before, next);
    }
    ended = {.retry_at = Clock::now() + (reply.status == 409 ? 1s : 5s), .problem = ended.problem};
    if (reply.status == 409 || reply.status == 404) return;
    const std::string problem = explain(reply, "patch", "qospolicies.sublet.io/status");
    if (std::exchange(ended.problem, problem) != problem) log::warning("{}", problem);
  }));
}

rollout::FleetEvidence RolloutDriver::gather(const rollout::Trial& trial) const {
  rollout::FleetEvidence fleet;
  for (const auto& [node, entry] : reports_.entries()) {
    const auto& all = entry.item.evidence;
    const auto seen = std::ranges::find(all, trial.id, &rollout::Evidence::trial);
    fleet.add(trial, node, seen != all.end() ? &*seen : nullptr, entry.item.is_silent);
  }
  return fleet;
}

void RolloutDriver::announce(const std::string& name, const std::string& uid, const rollout::State& before,
                             const rollout::State& after) {
  const bool is_new_step = after.canary && (!before.canary || before.canary->trial != after.canary->trial);
  const char* reason = is_new_step                         ? "RolloutStep"
                       : after.phase == before.phase       ? nullptr
                       : after.phase == Phase::complete    ? "RolledOut"
                       : after.phase == Phase::rolled_back ? "RolledBack"
                       : after.phase == Phase::waiting     ? "RolloutWaiting"
                                                           : nullptr;
  if (reason == nullptr) return;
  log::info("policy {}: {}", name, after.message);
  events_.record({"QoSPolicy", {"", name}, uid, after.phase == Phase::rolled_back, reason, "RollOut", after.message});
}

std::vector<std::string> RolloutDriver::problems() const {
  std::vector<std::string> all;
  for (const auto& [name, progress] : progress_) {
    if (progress.problem) all.push_back(*progress.problem);
  }
  return all;
}

}  // namespace sublet::controller
