#include "descheduler/readers/cluster_reader.h"

#include "base/quantity.h"
#include "objects/scheduling_reader.h"
#include "objects/selector_reader.h"

namespace sublet::descheduler {
namespace {

std::optional<cluster::Use> read_use(const Field& usage) {
  const auto cpu = usage["cpu"].parsed(parse_kubernetes_cpu);
  const auto memory = usage["memory"].parsed(parse_kubernetes_memory);
  return cpu && memory ? std::optional(cluster::Use{{cpu->count}, {memory->count}}) : std::nullopt;
}

std::optional<cluster::Use> read_reported_use(const Field& field) {
  const auto cpu = field["cpuMilli"].integer(0, INT64_MAX);
  const auto memory = field["memoryBytes"].integer(0, INT64_MAX);
  return cpu && memory ? std::optional(cluster::Use{{*cpu}, {*memory}}) : std::nullopt;
}

}  // namespace

FieldMask cluster_mask() {
  const std::vector<FieldMask> container{{"image"}, {"restartPolicy"}, {"resources"}};
  const std::vector<FieldMask> container_status{
      {"restartCount"}, {"state", {{"waiting", {{"reason"}}}, {"terminated", {{"reason"}, {"exitCode"}}}}}};
  const FieldMask annotations{"annotations",
                              {{"kubernetes.io/config.mirror"},
                               {"kubernetes.io/config.source"},
                               {"descheduler.alpha.kubernetes.io/evict"},
                               {"descheduler.alpha.kubernetes.io/prefer-no-eviction"},
                               {"descheduler.alpha.kubernetes.io/request-evict-only"},
                               {"descheduler.alpha.kubernetes.io/eviction-in-progress"},
                               {"controller.kubernetes.io/pod-deletion-cost"},
                               {"scheduling.koordinator.sh/eviction-cost"}}};
  const FieldMask metadata{"metadata",
                           {{"name"},
                            {"namespace"},
                            {"uid"},
                            {"labels"},
                            annotations,
                            {"creationTimestamp"},
                            {"deletionTimestamp"},
                            {"generation"},
                            {"continue"},
                            {"ownerReferences", {{"kind"}, {"name"}, {"uid"}, {"controller"}}}}};
  const FieldMask spec{
      "spec",
      {{"containers", container},
       {"initContainers", container},
       {"nodeName"},
       {"priority"},
       {"volumes", {{"emptyDir"}, {"hostPath"}, {"persistentVolumeClaim"}}},
       {"tolerations"},
       {"affinity", {{"nodeAffinity"}, {"podAntiAffinity", {{"requiredDuringSchedulingIgnoredDuringExecution"}}}}},
       {"nodeSelector"},
       {"topologySpreadConstraints"},
       {"overhead"},
       {"resources"},
       {"resourceClaims"},
       {"taints"},
       {"unschedulable"},
       {"selector"},
       {"unhealthyPodEvictionPolicy"},
       {"storageClassName"}}};
  const FieldMask status{"status",
                         {{"phase"},
                          {"reason"},
                          {"startTime"},
                          {"qosClass"},
                          {"conditions", {{"type"}, {"status"}, {"reason"}, {"lastTransitionTime"}}},
                          {"containerStatuses", container_status},
                          {"initContainerStatuses", container_status},
                          {"ephemeralContainerStatuses", container_status},
                          {"allocatable"},
                          {"capacity"},
                          {"observedGeneration"},
                          {"disruptionsAllowed"},
                          {"currentHealthy"},
                          {"desiredHealthy"},
                          {"usage"}}};
  return {"", {{"apiVersion"}, {"kind"}, metadata, spec, status, {"value"}, {"usage"}, {"containers"}, {"items"}}};
}

cluster::Object read_identity(const Field& object, bool is_namespaced) {
  const Field metadata = object["metadata"];
  return {is_namespaced ? metadata["namespace"].text().value_or("default") : "",
          metadata["name"].required("name: web").text().value_or(""), text_of(metadata["uid"])};
}

cluster::Amounts read_resource_list(const Field& list) {
  cluster::Amounts amounts;
  for (const auto& [name, amount] : list.entries()) {
    amounts[name] = {name == "cpu" ? amount.parsed(parse_kubernetes_cpu).value_or(Millicores{}).count
                                   : amount.parsed(parse_kubernetes_memory).value_or(Bytes{}).count};
  }
  return amounts;
}

std::optional<Selector> read_optional_selector(const Field& field) {
  return field ? std::optional(read_selector(field)) : std::nullopt;
}

cluster::Node read_cluster_node(const Field& object) {
  cluster::Node node{read_identity(object, false), read_labels(object), read_taints(object)};
  node.cordoned = object["spec"]["unschedulable"].boolean().value_or(false);
  const Field status = object["status"];
  node.allocatable = read_resource_list(status["allocatable"]);
  if (node.allocatable.empty()) node.allocatable = read_resource_list(status["capacity"]);
  for (const Field& condition : status["conditions"].items()) {
    if (condition["type"].text() == "Ready") node.ready = condition["status"].text() == "True";
  }
  return node;
}

cluster::Budget read_budget(const Field& object) {
  const Field status = object["status"];
  const auto count = [](const Field& field) { return field.integer(INT64_MIN, INT64_MAX).value_or(0); };
  return {read_identity(object, true),
          read_optional_selector(object["spec"]["selector"]),
          status && count(status["observedGeneration"]) >= count(object["metadata"]["generation"]),
          object["spec"]["unhealthyPodEvictionPolicy"].text() == "AlwaysAllow",
          count(status["disruptionsAllowed"]),
          count(status["currentHealthy"]),
          count(status["desiredHealthy"])};
}

cluster::Report read_usage_report(const Field& object) {
  cluster::Report report{read_identity(object, false)};
  const Field usage = object["status"]["usage"];
  const auto node = read_reported_use(usage);
  if (!node) return report;
  report.time = usage["time"].parsed(parse_rfc3339);
  report.node = *node;
  for (const Field& pod : usage["pods"].items()) {
    const PodName name{text_of(pod["namespace"]), text_of(pod["name"])};
    if (const auto use = read_reported_use(pod)) report.pods[name] = *use;
  }
  return report;
}

std::optional<cluster::Use> read_measured_use(const Field& object) {
  if (object["containers"].items().empty()) return read_use(object["usage"]);
  cluster::Use sum;
  for (const Field& container : object["containers"].items()) {
    const auto use = read_use(container["usage"]);
    if (!use) return std::nullopt;
    sum = {sum.cpu + use->cpu, sum.memory + use->memory};
  }
  return sum;
}

}  // namespace sublet::descheduler
