#include <algorithm>

#include "base/text.h"
#include "cli/cluster/session.h"
#include "cli/flags/command_line.h"
#include "cli/output/output.h"
#include "controller/fleet/policies.h"

namespace sublet::cli {
namespace {

struct RolloutArguments {
  kube::ClientOptions cluster;
  std::optional<std::string> policy;
  bool fully = false;
};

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
    ASSIGN_OR_RETURN(const auto policies, list_policies(session));
    ASSIGN_OR_RETURN(const auto found, policy_named(policies, name));
    const controller::StoredPolicy& policy = *found;
    RETURN_IF_FAILED(policy.soundness);
    if (const auto& canary = policy.state.canary; canary && is_promotion) {
      if (first_seen && first_seen != canary->trial) return fail("it has just moved on: {}", policy.state.message);
      first_seen = canary->trial;
    }
    const std::string now = to_rfc3339(unix_milliseconds());
    ASSIGN_OR_RETURN(
        const auto next,
        obey(policy.state, order,
             controller::wanted_by(policy, std::ranges::any_of(policies, controller::covers_every_node)), now));
    const auto write = controller::status_write(policy, next, now);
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

std::optional<rollout::Order> order_of(const std::string& verb, bool fully) {
  using enum rollout::Order;
  if (verb == "pause") return pause;
  if (verb == "resume") return resume;
  if (verb == "promote") return fully ? promote_fully : promote;
  if (verb == "abort") return abort;
  if (verb == "retry") return retry;
  return std::nullopt;
}

std::string rollout_for_people(const Tree& rollout) {
  const std::string& step = rollout["step"].text;
  std::string text = printable(fmt::format("Policy {}: {}{}", rollout["policy"].text,
                                           rollout["phase"].is_null() ? "no revision yet" : rollout["phase"].text,
                                           step.empty() ? "" : ", step " + step)) +
                     '\n';
  if (!rollout["message"].is_null()) text += printable(rollout["message"].text) + '\n';
  if (rollout["upToDate"].text != "true") text += "No controller has seen its latest spec.\n";
  return text +
         table({"SIGNAL", "VERDICT", "CANARY", "CONTROL", "RATIO"}, rollout["evidence"],
               {"signal", "verdict", "canary", "control", "ratio"}) +
         table({"REVISION", "OUTCOME", "TIME", "REASON"}, rollout["history"],
               {"revision", "outcome", "time", "reason"});
}

std::string rollouts_for_people(const Tree& answer) {
  const std::vector<Tree>& rollouts = answer["rollouts"].children;
  return rollouts.empty() ? "No policy has spec.rollout.\n" : join(rollouts, "\n", rollout_for_people);
}

Result<> rollout_command(const std::string& verb, const RolloutArguments& arguments, Format format) {
  const std::optional<std::string>& name = arguments.policy;
  ASSIGN_OR_RETURN(const auto session, Session::open(arguments.cluster));
  if (const auto order = order_of(verb, arguments.fully)) RETURN_IF_FAILED(give(*session, *name, *order));
  ASSIGN_OR_RETURN(const auto policies, list_policies(*session));
  if (name) RETURN_IF_FAILED(policy_named(policies, *name));
  Tree rollouts = Tree::list();
  for (const controller::StoredPolicy& policy : policies) {
    if (name ? policy.read.name == *name : policy.read.steps.has_value()) rollouts.push(rollout_document(policy));
  }
  return print(Tree::map({{"rollouts", rollouts}}), format, rollouts_for_people);
}

constexpr std::string_view kRolloutDescription = R"(
A policy with `spec.rollout` tries each change on a growing share of the cluster. These commands show
its progress and overrule it. They need no controller, only the right to list `qospolicies` and to
patch `qospolicies/status`.

A rollout is in one of these phases:

- `Progressing`: the step is still running. It ends when 80% of the nodes have run it for its `hold`
  time. An agent that restarts begins that time again.
- `Waiting`: the time is over and the evidence is unclear. The message says why.
- `Paused`: it does not advance, and can still be rolled back.
- `RolledBack` or `Aborted`: the last good revision is back in force.
- `Complete`: the spec is in force everywhere.

The policy has the conditions `Progressing`, `RolledOut` and `RolledBack`, and gets the events
`RolloutStep`, `RolloutWaiting`, `RolledOut` and `RolledBack`.
)";

constexpr std::array<const char*, 3> kRolloutVerbs[] = {
    {"status", "Show the step, the evidence and past revisions",
     "Without a name, this shows every policy that has a rollout. The JSON has them under `rollouts`."},
    {"pause", "Stay at this step",
     "This stops a rollout from advancing. It is still rolled back if the canary does worse than the rest."},
    {"resume", "Go on after a pause",
     "This lets a paused rollout advance again. If the policy was edited during the pause, that edit now starts."},
    {"promote", "Go to the next step, whatever the evidence",
     "This moves a rollout on without waiting. It fails if the rollout of your latest edit has not yet begun."},
    {"abort", "Go back to the last good revision",
     "This puts the last good settings back in force. The policy's spec stays as it is, so edit it or use `sublet "
     "rollout retry`."},
    {"retry", "Start again after a rollback or an abort",
     "This tries the same spec again from the first step, as a new revision."}};

}  // namespace

void add_rollout_command(CommandLine& line) {
  auto& arguments = line.keep<RolloutArguments>();
  CLI::App& rollout = line.add(
      {"rollout", "Follow or steer a policy's rollout", "sublet rollout status default", kRolloutDescription}, nullptr);
  rollout.require_subcommand(1);
  for (const auto& [verb, summary, description] : kRolloutVerbs) {
    const std::string name = verb;
    CLI::App& each = line.add(rollout, {name, summary, fmt::format("sublet rollout {} default", name), description},
                              [&, name] { return rollout_command(name, arguments, line.format()); });
    line.with_output(each)
        .add_option("POLICY", arguments.policy, "A QoSPolicy's name")
        ->required(name != "status")
        ->type_name("");
    if (name == "promote") each.add_flag("--full", arguments.fully, "Skip all the remaining steps");
    describe_cluster(each, arguments.cluster.kubeconfig, arguments.cluster.context);
  }
}

}  // namespace sublet::cli
