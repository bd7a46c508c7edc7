#include <algorithm>

#include "descheduler/readers/arguments.h"
#include "descheduler/readers/cluster_reader.h"
#include "objects/selector_reader.h"

namespace sublet::descheduler {
namespace {

void read_scope(const Field& arguments, Strategy& strategy) {
  strategy.namespaces = read_name_filter(arguments["namespaces"]);
  strategy.pods = read_selector(arguments["labelSelector"]);
}

void read_evictable_namespaces(const Field& arguments, Strategy& strategy) {
  const Field field = arguments["evictableNamespaces"];
  strategy.namespaces = read_name_filter(field);
  if (!strategy.namespaces.include.empty()) field["include"].fault("this strategy takes only exclude");
}

Names read_choices(const Field& list, std::initializer_list<std::string_view> choices) {
  Names names;
  for (const Field& item : list.items()) {
    if (const auto chosen = item.required(*choices.begin()).one_of(choices))
      names.emplace_back(choices.begin()[*chosen]);
  }
  return names;
}

std::vector<std::int64_t> read_exit_codes(const Field& list) {
  std::vector<std::int64_t> codes;
  for (const Field& item : list.items())
    codes.push_back(item.required("137").integer(INT32_MIN, INT32_MAX).value_or(0));
  return codes;
}

void read_lifetime(const Field& arguments, Strategy& strategy, Remarks) {
  allow_arguments(arguments, {"namespaces", "labelSelector", "maxPodLifeTimeSeconds", "states", "conditions",
                              "exitCodes", "ownerKinds", "includingInitContainers", "includingEphemeralContainers"});
  read_scope(arguments, strategy);
  PodLifeTime read{.longest_seconds = read_count(arguments["maxPodLifeTimeSeconds"]),
                   .states = read_choices(arguments["states"], {"Running",
                                                                "Pending",
                                                                "Succeeded",
                                                                "Failed",
                                                                "Unknown",
                                                                "NodeAffinity",
                                                                "NodeLost",
                                                                "Shutdown",
                                                                "UnexpectedAdmissionError",
                                                                "PodInitializing",
                                                                "ContainerCreating",
                                                                "ImagePullBackOff",
                                                                "CrashLoopBackOff",
                                                                "CreateContainerConfigError",
                                                                "ErrImagePull",
                                                                "CreateContainerError",
                                                                "InvalidImageName",
                                                                "OOMKilled",
                                                                "Error",
                                                                "Completed",
                                                                "DeadlineExceeded",
                                                                "Evicted",
                                                                "ContainerCannotRun",
                                                                "StartError"}),
                   .exit_codes = read_exit_codes(arguments["exitCodes"]),
                   .owner_kinds = read_name_filter(arguments["ownerKinds"]),
                   .with_init_containers = read_flag(arguments["includingInitContainers"]),
                   .with_ephemeral_containers = read_flag(arguments["includingEphemeralContainers"])};
  for (const Field& item : arguments["conditions"].items()) {
    item.allow_only({"type", "status", "reason", "minTimeSinceLastTransitionSeconds"});
    read.conditions.push_back({text_of(item["type"]), text_of(item["status"]), text_of(item["reason"]),
                               read_count(item["minTimeSinceLastTransitionSeconds"])});
    const auto& [type, status, reason, least_seconds] = read.conditions.back();
    if (type.empty() && status.empty() && reason.empty() && !least_seconds)
      item.fault("it would match every pod; give a type, status or reason");
  }
  if (!arguments["maxPodLifeTimeSeconds"] && arguments["states"].items().empty() && read.conditions.empty() &&
      read.exit_codes.empty()) {
    arguments.fault("it would match every pod; give maxPodLifeTimeSeconds, states, conditions or exitCodes");
  }
  strategy.arguments = std::move(read);
}

void read_failed_pods(const Field& arguments, Strategy& strategy, Remarks) {
  allow_arguments(arguments, {"namespaces", "labelSelector", "minPodLifetimeSeconds", "reasons", "exitCodes",
                              "excludeOwnerKinds", "includingInitContainers"});
  read_scope(arguments, strategy);
  FailedPods read{.reasons = read_texts(arguments["reasons"]),
                  .exit_codes = read_exit_codes(arguments["exitCodes"]),
                  .excluded_owner_kinds = read_texts(arguments["excludeOwnerKinds"]),
                  .with_init_containers = read_flag(arguments["includingInitContainers"])};
  set_if_given(read.least_seconds, read_count(arguments["minPodLifetimeSeconds"]));
  if (std::ranges::count(read.reasons, "") > 0) arguments["reasons"].fault("one is empty; remove it");
  strategy.arguments = std::move(read);
}

void read_restarts(const Field& arguments, Strategy& strategy, Remarks) {
  allow_arguments(arguments,
                  {"namespaces", "labelSelector", "podRestartThreshold", "states", "includingInitContainers"});
  read_scope(arguments, strategy);
  strategy.arguments = TooManyRestarts{
      arguments["podRestartThreshold"].required("podRestartThreshold: 100").integer(1, INT32_MAX).value_or(1),
      read_choices(arguments["states"], {"Running", "CrashLoopBackOff"}),
      read_flag(arguments["includingInitContainers"])};
}

void read_node_taints(const Field& arguments, Strategy& strategy, Remarks) {
  allow_arguments(arguments,
                  {"namespaces", "labelSelector", "includePreferNoSchedule", "includedTaints", "excludedTaints"});
  read_scope(arguments, strategy);
  NameFilter taints{read_texts(arguments["includedTaints"]), read_texts(arguments["excludedTaints"])};
  if (!taints.include.empty() && !taints.exclude.empty())
    arguments.fault("give includedTaints or excludedTaints, not both");
  // An empty list includes no taint, and no taint has an empty key.
  if (arguments["includedTaints"] && taints.include.empty()) taints.include = {""};
  strategy.arguments = NodeTaints{std::move(taints), read_flag(arguments["includePreferNoSchedule"])};
}

void read_node_affinity(const Field& arguments, Strategy& strategy, Remarks) {
  using Kind = NodeAffinity::Kind;
  constexpr std::string_view kHard = "requiredDuringSchedulingIgnoredDuringExecution";
  allow_arguments(arguments, {"namespaces", "labelSelector", "nodeAffinityType"});
  read_scope(arguments, strategy);
  const Field list = arguments["nodeAffinityType"];
  if (list.items().empty()) list.fault(fmt::format("missing; add it, for example as [{}]", kHard));
  NodeAffinity read;
  for (const std::string& name : read_choices(list, {kHard, "preferredDuringSchedulingIgnoredDuringExecution"})) {
    read.kinds.push_back(name == kHard ? Kind::required : Kind::preferred);
  }
  strategy.arguments = std::move(read);
}

void read_anti_affinity(const Field& arguments, Strategy& strategy, Remarks) {
  allow_arguments(arguments, {"namespaces", "labelSelector"});
  read_scope(arguments, strategy);
  strategy.arguments = PodAntiAffinity{};
}

void read_duplicates(const Field& arguments, Strategy& strategy, Remarks) {
  allow_arguments(arguments, {"namespaces", "excludeOwnerKinds"});
  strategy.namespaces = read_name_filter(arguments["namespaces"]);
  strategy.arguments = Duplicates{read_texts(arguments["excludeOwnerKinds"])};
}

void read_topology_spread(const Field& arguments, Strategy& strategy, Remarks) {
  allow_arguments(arguments, {"namespaces", "labelSelector", "constraints", "topologyBalanceNodeFit"});
  read_scope(arguments, strategy);
  const Names kinds = read_choices(arguments["constraints"], {"DoNotSchedule", "ScheduleAnyway"});
  strategy.arguments = TopologySpread{kinds.empty() || std::ranges::count(kinds, "DoNotSchedule") > 0,
                                      std::ranges::count(kinds, "ScheduleAnyway") > 0,
                                      arguments["topologyBalanceNodeFit"].boolean().value_or(true)};
}

Field thresholds_in(const Field& arguments, std::string_view key) {
  Field field = arguments[key];
  if (field.entries().empty()) field.fault("missing; add it, for example as {cpu: 20, memory: 20}");
  return field;
}

void read_usage_source(const Field& arguments, LowUtilization& read) {
  using Source = LowUtilization::Source;
  const Field field = arguments["metricsUtilization"];
  field.allow_only({"source", "prometheus", "metricsServer"});
  field["prometheus"].allow_only({"query"});
  if (read_flag(field["metricsServer"])) {
    read.source = Source::metrics_api;
    if (field["source"]) field["metricsServer"].fault("it cannot stand beside source; remove it");
  } else if (field) {
    set_if_given(read.source,
                 choose<Source>(field["source"].required("source: KubernetesMetrics"),
                                {{"KubernetesMetrics", Source::metrics_api}, {"Prometheus", Source::prometheus}}));
  }
  if (read.source != Source::prometheus) {
    if (field["prometheus"]) field["prometheus"].fault("it needs source: Prometheus");
    return;
  }
  read.query = field["prometheus"]["query"].required("query: instance:node_cpu:rate:sum").text().value_or("");
  if (read.thresholds.low.size() != 1 || read.thresholds.low.begin()->first != kQueriedResource) {
    arguments["thresholds"].fault(fmt::format("with Prometheus, the only resource is {}", kQueriedResource));
  }
}

void read_low_utilization(const Field& arguments, Strategy& strategy, Remarks) {
  allow_arguments(arguments, {"thresholds", "targetThresholds", "useDeviationThresholds", "numberOfNodes",
                              "evictableNamespaces", "evictionLimits", "metricsUtilization"});
  read_evictable_namespaces(arguments, strategy);
  arguments["evictionLimits"].allow_only({"node"});
  LowUtilization read{
      read_thresholds(thresholds_in(arguments, "thresholds"), thresholds_in(arguments, "targetThresholds"),
                      read_flag(arguments["useDeviationThresholds"])),
      read_count(arguments["numberOfNodes"]).value_or(0), read_count(arguments["evictionLimits"]["node"])};
  for (const auto& [name, target] : arguments["targetThresholds"].entries()) {
    if (arguments["thresholds"] && !read.thresholds.low.contains(name))
      target.fault("it is not in thresholds; add it there");
  }
  read_usage_source(arguments, read);
  strategy.arguments = std::move(read);
}

void read_high_utilization(const Field& arguments, Strategy& strategy, Remarks) {
  allow_arguments(arguments, {"thresholds", "numberOfNodes", "evictableNamespaces", "evictionModes"});
  read_evictable_namespaces(arguments, strategy);
  strategy.arguments = HighUtilization{
      read_percentages(thresholds_in(arguments, "thresholds")), read_count(arguments["numberOfNodes"]).value_or(0),
      !read_choices(arguments["evictionModes"], {"OnlyThresholdingResources"}).empty()};
}

constexpr StrategyKind kStrategyKinds[] = {
    {"PodLifeTime", false, read_lifetime},
    {"RemoveFailedPods", false, read_failed_pods},
    {"RemovePodsHavingTooManyRestarts", false, read_restarts},
    {"RemovePodsViolatingNodeTaints", false, read_node_taints},
    {"RemovePodsViolatingNodeAffinity", false, read_node_affinity},
    {"RemovePodsViolatingInterPodAntiAffinity", false, read_anti_affinity},
    {"RemoveDuplicates", true, read_duplicates},
    {"RemovePodsViolatingTopologySpreadConstraint", true, read_topology_spread},
    {"LowNodeUtilization", true, read_low_utilization},
    {"HighNodeUtilization", true, read_high_utilization},
    {"LowNodeLoad", true, read_node_load},
};

}  // namespace

std::span<const StrategyKind> strategy_kinds() { return kStrategyKinds; }

}  // namespace sublet::descheduler
