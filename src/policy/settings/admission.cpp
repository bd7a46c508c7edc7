#include "objects/selector_reader.h"
#include "policy/settings/parts.h"

namespace sublet {
namespace {

constexpr const char* kHasNoNode = "a new pod has no node yet; remove nodeSelector and nodeNames";
constexpr const char* kNeedsNamespaces = "this is for each of some namespaces; add namespaces";

Result<std::string> parse_name_or_none(std::string_view text) { return text.empty() ? "" : parse_object_name(text); }

void describe_admission_rule(const Schema<AdmissionRule>& rule) {
  using Rule = AdmissionRule;
  using enum Rule::Onboard;
  rule.field(
      "onboard", &Rule::onboard,
      words<Rule::Onboard>({{"always", always}, {"never", never}, {"byPriorityBand", by_koordinator_priority}}),
      "`always` labels each pod as batch and turns its cpu and memory into batch resources. `byPriorityBand` only "
      "turns the resources, and only for pods in Koordinator's batch priority band, which is 5000 to 5999. `never` "
      "overrules a lower-priority policy that would onboard the pods. If it is unset, no pod is onboarded.");
  rule.field("resourceNames", &Rule::name_set,
             words<NameSet>({{"batch", NameSet::batch}, {"reclaimed", NameSet::reclaimed}}).by_default(NameSet::batch),
             "Which resource names the pods get. Their nodes must advertise the same ones, through "
             "`lending.resourceNames`. With `reclaimed`, the request and the limit both become the larger of the two.");
  const auto cap = rule.part("cap", &Rule::cap,
                             "The most batch resources that the unfinished pods of each of the policy's namespaces may "
                             "request together. The webhook refuses a pod that would go past it. An amount that is "
                             "not set is taken from the namespace's ResourceQuotas.");
  cap.field("cpu", &Resources::cpu, cpu_amount(parse_cpu, {}, 1'000'000), "The most batch CPU.");
  cap.field("memory", &Resources::memory, memory_amount(), "The most batch memory.");
  rule.field("weight", &Rule::weight, integer(1, 1000).by_default(1),
             "The share that each of the policy's namespaces gets, relative to other namespaces, when the lendable "
             "resources are not enough for all");
  rule.field("whenFull", &Rule::when_full,
             words<Rule::WhenFull>({{"overflow", Rule::WhenFull::overflow}, {"wait", Rule::WhenFull::wait}})
                 .by_default(Rule::WhenFull::overflow),
             "What happens to a pod for which no node has enough batch resources free. With `overflow`, it runs on "
             "ordinary resources. With `wait`, it stays Pending until there are enough.");
  rule.field("overflowAfter", &Rule::overflow_after, duration(24h).by_default(Rule::kOverflowAfter),
             "How long an onboarded pod may stay Pending before it is replaced by one on ordinary resources");
  rule.field("ownerless", &Rule::takes_ownerless, boolean().by_default(false),
             "Whether to onboard pods that have no controller, such as a CI runner's. Nothing replaces such a pod "
             "when it is evicted.");
  const auto unstated = rule.part("defaultRequest", &Rule::default_request,
                                  "What an onboarded pod requests of a resource for which it states no amount. It is "
                                  "never a limit.");
  unstated.field("cpu", &Resources::cpu, cpu_amount().by_default(Rule::kDefaultCpu), "The batch CPU.");
  unstated.field("memory", &Resources::memory, memory_amount().by_default(Rule::kDefaultMemory), "The batch memory.");
  rule.field("percent", &Rule::share, percent(), "The share of the selected pods that is changed, drawn at random.");
  rule.field("namespaceSelector", &Rule::namespace_selector, label_selector(),
             "Only the pods of namespaces with these labels are changed.");
  rule.field("labels", &Rule::labels, keyed_like_labels(label_value()), "Labels to set.");
  rule.field("annotations", &Rule::annotations, keyed_like_labels(any_text()), "Annotations to set.");
  rule.field("priorityClassName", &Rule::priority_class,
             text_by(parse_name_or_none, 253, fmt::format("^$|{}", kObjectNamePattern)),
             "The PriorityClass to give the pods. By default, an onboarded pod that names none gets `sublet-batch`, "
             "even if the cluster has a default class with a higher priority. "
             R"(With `""`, each pod keeps what it has.)");
  rule.field("schedulerName", &Rule::scheduler, object_name(), "The scheduler to give the pods.");
}

// The rule takes the selectors beside it. A policy that exempts pods keeps them from being onboarded too.
void complete_admission(const Field& spec, PolicyObject& policy) {
  const bool is_for_nodes = spec["nodeSelector"] || spec["nodeNames"];
  const bool exempts = policy.pods && !is_for_nodes && policy.exempt == true;
  if (!policy.admission && !exempts) return;
  if (is_for_nodes) spec["admission"].fault(kHasNoNode);
  for (const char* name : {"cap", "weight"}) {
    if (const Field given = spec["admission"][name]; given && !spec["namespaces"]) given.fault(kNeedsNamespaces);
  }
  AdmissionRule& rule = policy.admission ? *policy.admission : policy.admission.emplace();
  if (exempts) rule.onboard = AdmissionRule::Onboard::never;
  std::tie(rule.policy, rule.priority) = std::tie(policy.name, policy.priority);
  if (policy.pods)
    std::tie(rule.namespaces, rule.pod_selector) = std::tie(policy.pods->namespaces, policy.pods->selector);
}

}  // namespace

void describe_admission(const Schema<PolicyObject>& spec) {
  spec.field("admission", &PolicyObject::admission, object(describe_admission_rule), Scope::cluster_pods,
             "Changes the selected pods as they are created, usually to turn them into batch. It needs the controller. "
             "Existing pods, static and system-critical pods, and those in kube-system or sublet's own namespace are "
             "never changed.");
  spec.check(complete_admission);
  spec.rule(
      {"!has(self.admission) || !(has(self.nodeSelector) || has(self.nodeNames))", kHasNoNode, "admission", true});
  spec.rule({"has(self.namespaces) || !self.?admission.cap.hasValue()", kNeedsNamespaces, "admission.cap", true});
  spec.rule({"has(self.namespaces) || !self.?admission.weight.hasValue()", kNeedsNamespaces, "admission.weight", true});
}

}  // namespace sublet
