#include <algorithm>

#include "base/text.h"
#include "cli/cluster/fleet.h"
#include "controller/fleet/policies.h"

namespace sublet::cli {
namespace {

constexpr int kMostTries = 5;

Result<std::vector<controller::StoredPolicy>> list_policies(Session& session) {
  std::vector<controller::StoredPolicy> policies;
  const auto listed = session.list(controller::all_policies(), [&](const Tree& object) {
    policies.push_back(controller::read_stored_policy(object));
  });
  if (!listed && listed.error().status == 404) {
    return fail("the cluster has no QoSPolicies; is sublet's chart installed?");
  }
  if (!listed) return fail("{}", explain(listed.error(), "list", controller::all_policies().resource));
  return policies;
}

Result<const controller::StoredPolicy*> policy_named(const std::vector<controller::StoredPolicy>& policies,
                                                     const std::string& name) {
  const auto found =
      std::ranges::find(policies, name, [](const controller::StoredPolicy& each) { return each.read.name; });
  if (found == policies.end()) return fail("there is no QoSPolicy named {}", quote(name));
  return &*found;
}

// An order is for the step that it was given at. If the controller moves on meanwhile, a promotion would skip one.
Result<> give(Session& session, const std::string& name, rollout::Order order) {
  const bool is_promotion = order == rollout::Order::promote || order == rollout::Order::promote_fully;
  std::optional<rollout::Trial> first_seen;
  for (int tries = 1;; ++tries) {
    const auto policies = list_policies(session);
    RETURN_IF_FAILED(policies);
    const auto found = policy_named(*policies, name);
    RETURN_IF_FAILED(found);
    const controller::StoredPolicy& policy = **found;
    RETURN_IF_FAILED(policy.soundness);
    if (const auto& canary = policy.state.canary; canary && is_promotion) {
      if (first_seen && first_seen != canary->trial) return fail("it has just moved on: {}", policy.state.message);
      first_seen = canary->trial;
    }
    const std::string now = to_rfc3339(unix_milliseconds());
    const auto next = obey(policy.state, order,
                           controller::wanted_by(policy, std::ranges::any_of(*policies, controller::is_ground)), now);
    RETURN_IF_FAILED(next);
    const auto write = controller::status_write(policy, *next, now);
    if (!write) return {};
    const kube::Reply reply = session.ask(*write);
    if (reply.ok()) return {};
    if (reply.status != 409 || tries == kMostTries) {
      return fail("{}", explain(reply, "patch", "qospolicies.sublet.io/status"));
    }
  }
}

Tree rollout_document(const controller::StoredPolicy& policy) {
  const Tree& status = policy.object["status"];
  Tree document =
      Tree::map({{"policy", policy.read.name},
                 {"upToDate", status["observedGeneration"].text == policy.object["metadata"]["generation"].text}});
  for (const char* key : {"phase", "step", "message", "stable", "canary"}) document.add(key, status[key]);
  for (const char* key : {"evidence", "history"}) document.add(key, status[key].is_null() ? Tree::list() : status[key]);
  return document;
}

}  // namespace

Result<Tree> visit_rollouts(Session& session, const std::optional<std::string>& name,
                            std::optional<rollout::Order> order) {
  if (order) {
    RETURN_IF_FAILED(give(session, *name, *order));
  }
  const auto policies = list_policies(session);
  RETURN_IF_FAILED(policies);
  if (name) {
    RETURN_IF_FAILED(policy_named(*policies, *name));
  }
  Tree rollouts = Tree::list();
  for (const controller::StoredPolicy& policy : *policies) {
    if (name ? policy.read.name == *name : policy.read.steps.has_value()) rollouts.push(rollout_document(policy));
  }
  return Tree::map({{"rollouts", rollouts}});
}

}  // namespace sublet::cli
