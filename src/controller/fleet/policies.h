#pragma once

#include "kube/cache.h"
#include "policy/policy_set.h"
#include "rollout/progress.h"

namespace sublet::controller {

// A QoSPolicy as the API server has it.
struct StoredPolicy {
  Tree object;
  PolicyObject read;
  rollout::State state;
  Result<> soundness;
};

using Policies = kube::Cache<StoredPolicy>;

kube::Collection all_policies();
StoredPolicy read_stored_policy(const Tree& object);

// It has settings in force for every node.
bool covers_every_node(const StoredPolicy& policy);

// Without `has_cluster_policy`, some node may have no other policy, and a first revision would start its lending.
rollout::Wanted wanted_by(const StoredPolicy& policy, bool has_cluster_policy);

// Nothing when the status says that already.
std::optional<kube::Request> status_write(const StoredPolicy& policy, const rollout::State& state,
                                          const std::string& now);

}  // namespace sublet::controller
