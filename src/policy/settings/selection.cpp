#include "objects/selector_reader.h"
#include "policy/settings/parts.h"

namespace sublet {

void describe_selection(const Schema<PolicyObject>& spec) {
  const auto whole = spec.in(Scope::cluster);
  const auto pods = whole.part(pod_rule_of);
  whole.field("nodeSelector", &PolicyObject::nodes, label_selector(),
              "The nodes that the policy applies to, by their labels. Left out or empty, every node.");
  whole.field("nodeNames", &PolicyObject::node_names, some_names(object_name().required("worker-1")),
              "The nodes that the policy applies to, by name. They must match nodeSelector too.");
  pods.field("podSelector", &PodRule::selector, label_selector(),
             "The pods that the policy applies to, by their labels. It makes the policy pod-scoped.");
  pods.field("namespaces", &PodRule::namespaces, some_names(short_name().required("jobs")),
             "The namespaces whose pods the policy applies to. It makes the policy pod-scoped.");
  whole.field("priority", &PolicyObject::priority, any_int32(),
              "Where two policies set the same field, the higher wins.");
  whole.field("exempt", &PolicyObject::exempt, boolean().by_default(false),
              "Leave the selected nodes or pods wholly untouched.");
}

}  // namespace sublet
