#include "cli/cluster/node_objects.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "objects/pod_reader.h"
#include "policy/foreign/foreign.h"
#include "policy/rollout_status.h"

namespace sublet::cli {
namespace {

struct Kind {
  std::string api_version;
  std::string name;
  std::string resource;
  std::string field_selector;
  FieldMask mask;
  std::string space;
};

// A kind that is not served has no objects.
Result<> add_objects(Session& session, const Kind& kind, Tree& objects) {
  const std::string path = fmt::format("/api{}/{}{}/{}", kind.api_version.contains('/') ? "s" : "", kind.api_version,
                                       kind.space.empty() ? "" : "/namespaces/" + kind.space, kind.resource);
  const auto listed = session.list({path, kind.resource, kind.field_selector, kind.mask}, [&](const Tree& fields) {
    Tree object = Tree::map({{"apiVersion", kind.api_version}, {"kind", kind.name}});
    std::ranges::copy(fields.children, std::back_inserter(object.children));
    object.at("metadata").remove("resourceVersion");
    objects.push(std::move(object));
  });
  if (!listed && listed.error().status != 404) return fail("{}", explain(listed.error(), "list", kind.resource));
  return {};
}

FieldMask mask_of_bound_pods() {
  FieldMask mask = pod_mask();
  std::ranges::find(mask.parts, "spec", &FieldMask::name)->parts.push_back({"nodeName"});
  return mask;
}

}  // namespace

Result<Tree> fetch_node_objects(Session& session, const std::string& node, const Tree& agent) {
  if (!is_namespaced_name("nodes/" + node)) return fail("{} is not a Node's name", quote(node));
  const std::string own = "metadata.name=" + node;
  Tree objects = Tree::list();
  RETURN_IF_FAILED(add_objects(session, {"v1", "Node", "nodes", own, node_mask()}, objects));
  if (objects.children.empty()) return fail("the cluster has no node {}", quote(node));
  std::vector<Kind> kinds = {{"v1", "Pod", "pods", "spec.nodeName=" + node, mask_of_bound_pods()},
                             {"sublet.io/v1alpha1",
                              "QoSPolicy",
                              "qospolicies",
                              "",
                              {"", {{"metadata", {{"name"}}}, {"spec"}, revisions_mask()}}}};
  for (const Tree& product : agent["reads"].children) {
    if (const std::string& space = agent["koordinatorNamespace"].text;
        product.text == "koordinator" && is_alphanumeric_or(space, "-")) {
      kinds.push_back({"v1", "ConfigMap", "configmaps", fmt::format("metadata.name={}", kSloConfigMap),
                       slo_config_map_mask(), space});
      kinds.push_back({"slo.koordinator.sh/v1alpha1", "NodeSLO", "nodeslos", own, node_slo_mask()});
    } else if (product.text == "katalyst") {
      kinds.push_back({"config.katalyst.kubewharf.io/v1alpha1", "AdminQoSConfiguration", "adminqosconfigurations", "",
                       admin_qos_mask()});
      kinds.push_back({"node.katalyst.kubewharf.io/v1alpha1", "CustomNodeResource", "customnoderesources", own,
                       custom_node_resource_mask()});
    }
  }
  for (const Kind& kind : kinds) RETURN_IF_FAILED(add_objects(session, kind, objects));
  return objects;
}

// That API can neither list by node nor page.
Result<> add_metrics(Session& session, const std::string& node, Tree& objects) {
  std::vector<std::string> paths{"nodes/" + node};
  for (const Tree& object : objects.children) {
    if (object["kind"].text != "Pod" || object["status"]["phase"].text != "Running") continue;
    paths.push_back(
        fmt::format("namespaces/{}/pods/{}", object["metadata"]["namespace"].text, object["metadata"]["name"].text));
  }
  const FieldMask mask{"",
                       {{"apiVersion"}, {"kind"}, {"metadata", {{"name"}, {"namespace"}}}, {"usage"}, {"containers"}}};
  for (const std::string& path : paths) {
    const kube::Reply reply = session.ask({.path = "/apis/metrics.k8s.io/v1beta1/" + path, .timeout = 10s});
    if (reply.status == 404 && path != paths.front()) continue;  // It has only just started.
    if (reply.status == 404) return fail("neither an agent nor metrics.k8s.io has measured {}", node);
    if (!reply.ok()) return fail("{}", explain(reply, "get", "metrics.k8s.io"));
    ASSIGN_OR_RETURN(auto metrics, parse_json(reply.body, mask));
    objects.push(std::move(metrics));
  }
  return {};
}

}  // namespace sublet::cli
