#include "policy/policy_set.h"

#include <algorithm>

#include "policy/policy_reader.h"
#include "policy/rollout_settings.h"
#include "policy/rollout_status.h"
#include "policy/settings/spec.h"

namespace sublet {
namespace {

void note_origins(Policy& policy, const std::string& name, const Tree& spec) {
  const auto note = [&](const std::string& path) {
    std::string& names = policy.origins[path];
    names = names.empty() ? name : fmt::format("{},{}", name, names);
  };
  note("");
  for (const Tree& section : spec.children) {
    if (!section.is_null()) note(section.key);
    for (const Tree& part : section.children) {
      if (part.kind == Tree::Kind::map && !part.key.empty()) note(section.key + '.' + part.key);
    }
  }
}

// Nothing checks a status as it is written, so its settings are read as a spec's are.
Revisions read_revisions(const Field& status) {
  const rollout::State state = read_rollout_state(status);
  Policy checked;
  Revisions revisions{.canary = state.canary, .canary_settings = status["canary"]["settings"].tree()};
  for (const char* name : {"stable", "canary"}) overlay(checked, status[name]["settings"]);
  if (state.stable) revisions.stable = status["stable"]["settings"].tree();
  return revisions;
}

bool selects_node(const PolicyObject& policy, std::string_view node_name, const Labels& node_labels) {
  const bool is_named = policy.node_names.empty() || std::ranges::count(policy.node_names, node_name) > 0;
  return is_named && policy.nodes.matches(node_labels);
}

bool is_weaker(const PolicyObject& a, const PolicyObject& b) {
  return std::tie(a.priority, b.name) < std::tie(b.priority, a.name);
}

// `policies` are the weakest first, and `on_trial` names those that are to give their canary's settings.
std::optional<Policy> lay_over(const std::vector<PolicyObject>& policies, const std::set<std::string>& on_trial) {
  Policy combined{.name = ""};
  bool exempt = false;
  bool is_covered = false;
  Faults none;
  for (const PolicyObject& policy : policies) {
    Tree spec = policy.spec;
    if (const auto& revisions = policy.revisions) {
      const bool is_on_trial = on_trial.contains(policy.name);
      if (!is_on_trial && !revisions->stable && policy.exempt != true && spec["drain"].text != "true") continue;
      spec =
          with_settings(std::move(spec), is_on_trial ? revisions->canary_settings : revisions->stable.value_or(Tree()));
    }
    combined.name = combined.name.empty() ? policy.name : fmt::format("{},{}", policy.name, combined.name);
    if (policy.pods) {
      combined.pod_rules.push_back(*policy.pods);
    } else {
      overlay(combined, Field(spec, policy.name, none));
      note_origins(combined, policy.name, spec);
      exempt = policy.exempt.value_or(exempt);
      is_covered = true;
    }
  }
  return is_covered && (combined.drain || !exempt) ? std::optional(combined) : std::nullopt;
}

PodTrial pod_trial_of(const PolicyObject& policy, const Policy& stable, const Policy& tried) {
  const rollout::Candidate& canary = *policy.revisions->canary;
  PodTrial trial{fmt::format("revision {} of policy {}", canary.revision.number, policy.name), canary.trial};
  if (tried.burst.settings != stable.burst.settings) trial.burst = tried.burst.settings;
  if (tried.memory_qos != stable.memory_qos) trial.memory_qos = tried.memory_qos;
  return trial;
}

}  // namespace

PolicyObject read_policy_object(const Field& object) {
  const Policy settings = read_policy(object);
  const Field spec = object["spec"];
  const bool is_for_pods = spec["podSelector"] || spec["namespaces"];
  refuse_misplaced(spec, is_for_pods ? Scope::cluster_pods : Scope::cluster_node);
  PolicyObject policy{.name = settings.name, .spec = spec.tree()};
  spec_schema().read(spec, &policy);
  if (!is_for_pods) policy.pods.reset();
  if (policy.pods) {
    policy.pods->policy = policy.name;
    policy.pods->exempt = policy.exempt;
    if (spec["cpu"]["batchPriority"]) policy.pods->overrides.batch_priority = settings.batch_priority;
    if (spec["memory"]["gracePeriod"]) policy.pods->overrides.longest_grace = settings.memory.grace_period;
  }
  if (policy.steps && (object["metadata"]["uid"] || object["status"])) {
    policy.revisions = read_revisions(object["status"]);
  }
  return policy;
}

bool covers(const PolicyObject& policy, std::string_view node_name, const Labels& node_labels) {
  return !policy.pods && selects_node(policy, node_name, node_labels);
}

bool is_exempt(std::span<const PolicyObject> policies, std::string_view node_name, const Labels& node_labels) {
  const PolicyObject* strongest = nullptr;
  for (const PolicyObject& each : policies) {
    if (each.exempt && covers(each, node_name, node_labels) && (strongest == nullptr || is_weaker(*strongest, each))) {
      strongest = &each;
    }
  }
  return strongest != nullptr && *strongest->exempt;
}

std::optional<Policy> combine(std::vector<PolicyObject> policies, std::string_view node_name, const Labels& node_labels,
                              const std::set<std::string>& withdrawn) {
  std::erase_if(policies, [&](const PolicyObject& each) { return !selects_node(each, node_name, node_labels); });
  std::ranges::sort(policies, is_weaker);
  std::set<std::string> on_trial;
  std::vector<const PolicyObject*> tried_on_pods;
  for (const PolicyObject& policy : policies) {
    if (!policy.revisions || !policy.revisions->canary) continue;
    const rollout::Trial& trial = policy.revisions->canary->trial;
    if (withdrawn.contains(trial.id)) continue;
    if (trial.by == rollout::Unit::pods) tried_on_pods.push_back(&policy);
    if (trial.by == rollout::Unit::nodes && trial.draws(node_name)) on_trial.insert(policy.name);
  }
  std::optional<Policy> combined = lay_over(policies, on_trial);
  for (const PolicyObject* policy : tried_on_pods) {
    on_trial.insert(policy->name);
    const std::optional<Policy> tried = lay_over(policies, on_trial);
    on_trial.erase(policy->name);
    if (combined && tried) combined->pod_trials.push_back(pod_trial_of(*policy, *combined, *tried));
  }
  return combined;
}

}  // namespace sublet
