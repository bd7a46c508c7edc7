#include "policy/settings/spec.h"

#include "policy/settings/parts.h"
#include "strategies/eviction/manager.h"
#include "strategies/table.h"

namespace sublet {
namespace {

constexpr const char* kForSomePods = "this is for some pods; add a podSelector or namespaces";
constexpr const char* kMoveToNode = "for a whole node; move it to a policy without podSelector and namespaces";

// The order is only that in which the fault for an unknown field lists the known ones.
SchemaNode with_every_part(SchemaNode root) {
  const Schema<Policy> policy(root);
  const Schema<PolicyObject> whole(root);
  const auto pods = whole.part(pod_rule_of);
  describe_selection(whole);
  policy.field("drain", &Policy::drain, boolean(), Scope::cluster_node,
               "Takes sublet off the selected nodes: it stops lending, evicts every pod that requests batch resources, "
               "and puts back every value. Unlike kubectl drain, it evicts no service. It overrules exempt.");
  describe_host_workloads(policy);
  describe_classes(policy.part(&Policy::classes));
  describe_lending(policy.part(&Policy::lending));
  describe_kept_requests(pods);
  describe_cpu_priority(policy);
  describe_burst(policy.part(&Policy::burst));
  describe_memory(policy.part(&Policy::memory));
  describe_memory_qos(policy.part(&Policy::memory_qos));
  describe_memory_use(policy.part(&Policy::memory));
  describe_eviction(policy.part(&Policy::eviction));
  describe_protection(pods.part(&PodRule::overrides));
  describe_annotations(policy.part(&Policy::annotations));
  describe_canaries(policy.part(&Policy::canaries));
  describe_numa(policy.part(&Policy::numa));
  describe_rollout(whole);
  describe_admission(whole);
  describe_latency(pods);
  for (const strategies::Strategy& strategy : strategies::all_strategies()) strategy.hooks().describe(policy);
  for (const strategies::Plugin& plugin : strategies::eviction_plugins()) plugin.hooks().describe(policy);
  return root;
}

void refuse_beneath(const SchemaNode& section, const Field& field, Scope place) {
  // `sublet plan` reads the file of a plain host as a cluster's object.
  const Scope taken = place == Scope::cluster_node ? Scope::node : place;
  for (const SchemaNode& child : section.children) {
    if (field.tree()[child.name].is_null()) continue;
    const Field given = field[child.name];
    if (overlap(child.scope(), taken)) {
      refuse_beneath(child, given, place);
    } else if (place != Scope::host) {
      given.fault(place == Scope::cluster_node ? kForSomePods : fmt::format("this is {}", kMoveToNode));
    } else if (overlap(child.scope(), Scope::host_service)) {
      given.fault("this is for one service; move it to that service's entry in hostWorkloads");
    } else {
      given.fault("this has a meaning only in a cluster; remove it");
    }
  }
}

}  // namespace

const SchemaNode& spec_schema() {
  static const SchemaNode kSpec = with_every_part({});
  return kSpec;
}

void refuse_misplaced(const Field& spec, Scope place) { refuse_beneath(spec_schema(), spec, place); }

Tree spec_openapi() {
  constexpr const char* kSelectsPods = "has(self.podSelector) || has(self.namespaces)";
  const SchemaNode root =
      with_every_part({.keywords = std::make_unique<Tree>(Tree::map(
                           {{"description",
                             "Every field is optional, and an empty spec lends on every node with the default "
                             "settings. With podSelector or namespaces a policy is for pods, and besides selectors and "
                             "priority may set only cpu.batchPriority, memory.gracePeriod, eviction.protected, "
                             "lending.keepRequests, latency, admission and exempt."}}))});
  Tree spec = root.openapi();
  for (const auto& [path, scope] : root.outside(Scope::cluster_pods)) {
    if (!overlap(scope, Scope::cluster)) continue;
    spec = with_rule(std::move(spec), {fmt::format("!({}) || !self.?{}.hasValue()", kSelectsPods, path),
                                       fmt::format("this is set {}", kMoveToNode), path, true});
  }
  for (const auto& [path, scope] : root.outside(Scope::node)) {
    spec = with_rule(std::move(spec),
                     {fmt::format("{} || !self.?{}.hasValue()", kSelectsPods, path), kForSomePods, path, true});
  }
  return spec;
}

}  // namespace sublet
