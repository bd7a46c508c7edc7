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
             "The pods that the policy applies to, by their labels. With it, the policy may set only the fields that "
             "are for pods.");
  pods.field("namespaces", &PodRule::namespaces, some_names(short_name().required("jobs")),
             "The namespaces whose pods the policy applies to. With it, the policy may set only the fields that are "
             "for pods.");
  whole.field("priority", &PolicyObject::priority, any_int32(),
              "Where two policies set the same field, the higher wins.");
  whole.field("exempt", &PolicyObject::exempt, boolean().by_default(false),
              "Leaves the selected nodes or pods untouched, and puts back what was changed. Beware that running batch "
              "then has no limits and is never evicted. To take sublet off a node, use `drain` instead.");
}

}  // namespace sublet
