#pragma once

#include <optional>
#include <span>
#include <vector>

#include "model/settings/admission.h"
#include "model/settings/policy.h"
#include "syntax/field.h"

namespace sublet {

// The settings that a policy with steps has in force, in place of those in its spec.
struct Revisions {
  std::optional<Tree> stable;
  std::optional<rollout::Candidate> canary;
  Tree canary_settings;
};

// One of a cluster's QoSPolicy objects.
struct PolicyObject {
  std::string name;
  std::int32_t priority = 0;
  Selector nodes;
  std::vector<std::string> node_names;  // Empty for all.
  std::optional<PodRule> pods;          // Set when it selects pods. It then says nothing of the node.
  std::optional<bool> exempt;
  Tree spec;
  std::optional<AdmissionRule> admission;
  std::optional<rollout::Rules> steps;
  std::optional<Revisions> revisions;  // Not for a manifest that has never been to a cluster.
};

PolicyObject read_policy_object(const Field& object);

// True when it is for whole nodes, and this is one of them.
bool covers(const PolicyObject& policy, std::string_view node_name, const Labels& node_labels);

// The strongest policy that has a say tells sublet to leave the node alone.
bool is_exempt(std::span<const PolicyObject> policies, std::string_view node_name, const Labels& node_labels);

// Lays the policies that select a node over one another, field by field. The highest priority wins, and then the name
// that sorts first. Nothing when none of them is for the node as a whole, or the node is exempt and not being drained.
// `withdrawn` names the trials that the node has left.
std::optional<Policy> combine(std::vector<PolicyObject> policies, std::string_view node_name, const Labels& node_labels,
                              const std::set<std::string>& withdrawn = {});

}  // namespace sublet
