#include "controller/fleet/policies.h"

#include "kube/encoding.h"
#include "kube/patch.h"
#include "policy/rollout_settings.h"
#include "policy/rollout_status.h"
#include "syntax/printer.h"

namespace sublet::controller {

kube::Collection all_policies() {
  return {.path = "/apis/sublet.io/v1alpha1/qospolicies",
          .resource = "qospolicies.sublet.io",
          .mask = {"", {{"apiVersion"}, {"metadata", {{"name"}, {"generation"}}}, {"spec"}, {"status"}}}};
}

StoredPolicy read_stored_policy(const Tree& object) {
  Faults faults;
  const Field field(object, object["metadata"]["name"].text, faults);
  StoredPolicy policy{object, read_policy_object(field), read_rollout_state(field["status"])};
  policy.soundness = faults.result();
  return policy;
}

bool covers_every_node(const StoredPolicy& policy) {
  const PolicyObject& read = policy.read;
  return !read.pods && read.nodes.requirements.empty() && read.node_names.empty() && !read.exempt.value_or(false) &&
         (!read.revisions || read.revisions->stable);
}

rollout::Wanted wanted_by(const StoredPolicy& policy, bool has_cluster_policy) {
  const Tree settings = settings_in(policy.object["spec"]);
  const bool is_per_pod = (policy.state.stable || has_cluster_policy) &&
                          differ_only_per_pod(settings, policy.object["status"]["stable"]["settings"]);
  return {policy.object["metadata"]["uid"].text, to_json_line(settings), policy.read.steps, is_per_pod};
}

std::optional<kube::Request> status_write(const StoredPolicy& policy, const rollout::State& state,
                                          const std::string& now) {
  const Tree& metadata = policy.object["metadata"];
  Tree status = to_status(state, policy.object, now);
  if (policy.object["status"]["observedGeneration"].text == metadata["generation"].text &&
      to_json_line(status) == to_json_line(to_status(policy.state, policy.object, now))) {
    return std::nullopt;
  }
  return kube::replace_field(fmt::format("{}/{}/status", all_policies().path, kube::url_escape(policy.read.name)),
                             metadata["resourceVersion"].text, "status", std::move(status));
}

}  // namespace sublet::controller
