#include <algorithm>

#include "base/text.h"
#include "descheduler/plan/arguments.h"
#include "descheduler/readers/cluster_reader.h"
#include "objects/pod_totals.h"
#include "objects/scheduling_reader.h"
#include "objects/selector_reader.h"

namespace sublet::descheduler {
namespace {

using cluster::Amounts;
using cluster::ContainerKind;

Resources cpu_and_memory(const Amounts& amounts) {
  Resources found;
  for (const auto& [name, amount] : amounts) {
    if (name == "cpu") found.cpu = Millicores{amount.count};
    if (name == "memory") found.memory = Bytes{amount.count};
  }
  return found;
}

// A missing request defaults to the limit, as in the API server.
std::pair<Amounts, Demand> read_requests(const Field& resources) {
  Amounts requests = read_resource_list(resources["requests"]);
  const Amounts limits = read_resource_list(resources["limits"]);
  requests.insert(limits.begin(), limits.end());
  const Demand demand{cpu_and_memory(requests), cpu_and_memory(limits)};
  return {std::move(requests), demand};
}

void read_containers(const Field& spec, cluster::Template& into) {
  std::map<std::string, Peak<cluster::Units>> peaks;
  QosRule qos;
  for (const bool is_init : {true, false}) {
    for (const Field& container : spec[is_init ? "initContainers" : "containers"].items()) {
      const auto [requests, demand] = read_requests(container["resources"]);
      const bool keeps_running = !is_init || container["restartPolicy"].text() == "Always";
      for (const auto& [name, amount] : requests) peaks[name].add(amount, keeps_running);
      qos.add(demand);
      if (!is_init) into.images.push_back(text_of(container["image"]));
    }
  }
  std::ranges::sort(into.images);
  const Field whole = spec["resources"];
  into.qos_class = qos.result(whole ? read_requests(whole).second : Demand{});
  into.requests = read_resource_list(whole["requests"]);
  for (const auto& [name, peak] : peaks) into.requests.try_emplace(name, *peak.as_request());
  for (const auto& [name, amount] : read_resource_list(spec["overhead"])) into.requests[name] += amount;
}

// The API server may have merged the keys into the selector already, and doing so twice changes nothing.
std::optional<Selector> read_pod_selector(const Field& term, const Labels& labels) {
  std::optional<Selector> selector = read_optional_selector(term["labelSelector"]);
  for (const bool negated : {false, true}) {
    for (const std::string& key : read_texts(term[negated ? "mismatchLabelKeys" : "matchLabelKeys"])) {
      const std::string* value = find_label(labels, key);
      if (selector && value != nullptr) selector->requirements.push_back({key, {*value}, negated});
    }
  }
  return selector;
}

void read_neighbour_rules(const Field& spec, const Labels& labels, cluster::Template& into) {
  for (const Field& term : spec["affinity"]["podAntiAffinity"][kRequiredTerms].items()) {
    const auto pods = read_pod_selector(term, labels);
    if (!pods) continue;
    cluster::AntiAffinity rule{*pods, read_texts(term["namespaces"]), read_optional_selector(term["namespaceSelector"]),
                               text_of(term["topologyKey"])};
    if (rule.namespaces.empty() && !rule.namespace_selector) rule.namespaces = {into.space};
    into.anti_affinities.push_back(std::move(rule));
  }
  for (const Field& term : spec["topologySpreadConstraints"].items()) {
    const auto pods = read_pod_selector(term, labels);
    if (!pods) continue;
    into.spreads.push_back({*pods, text_of(term["topologyKey"]), term["maxSkew"].integer(1, INT32_MAX).value_or(1),
                            term["whenUnsatisfiable"].text() != "ScheduleAnyway",
                            term["nodeAffinityPolicy"].text() != "Ignore", term["nodeTaintsPolicy"].text() == "Honor"});
  }
}

cluster::Annotations read_annotations(const Tree& annotations) {
  const auto has = [&](std::string_view name) {
    return annotations.find(std::string("descheduler.alpha.kubernetes.io/").append(name)) != nullptr;
  };
  const auto cost = [&](std::string_view name) { return parse_integer(annotations[name].text).value_or(0); };
  const Tree* source = annotations.find("kubernetes.io/config.source");
  return {.is_mirror = annotations.find("kubernetes.io/config.mirror") != nullptr,
          .is_static = source != nullptr && source->text != "api",
          .evict = has("evict") && annotations["descheduler.alpha.kubernetes.io/evict"].text != "false",
          .prefer_no_eviction = has("prefer-no-eviction"),
          .request_evict_only = has("request-evict-only"),
          .eviction_in_progress = has("eviction-in-progress"),
          .deletion_cost = cost("controller.kubernetes.io/pod-deletion-cost"),
          .eviction_cost = cost("scheduling.koordinator.sh/eviction-cost")};
}

void read_metadata(const Field& metadata, PodParts& parts) {
  parts.pod.created = metadata["creationTimestamp"].parsed(parse_rfc3339);
  parts.pod.is_terminating = static_cast<bool>(metadata["deletionTimestamp"]);
  parts.spec.space = parts.pod.space;
  parts.spec.annotations = read_annotations(metadata["annotations"].tree());
  std::vector<cluster::Owner>& owners = parts.spec.owners;
  for (const Field& owner : metadata["ownerReferences"].items()) {
    owners.insert(owner["controller"].boolean().value_or(false) ? owners.begin() : owners.end(),
                  {text_of(owner["kind"]), text_of(owner["name"]), text_of(owner["uid"])});
  }
}

void read_spec(const Field& spec, PodParts& parts) {
  parts.pod.node = text_of(spec["nodeName"]);
  parts.placement = read_node_rules(spec);
  read_neighbour_rules(spec, parts.labels, parts.spec);
  read_containers(spec, parts.spec);
  parts.spec.priority = spec["priority"].integer(INT32_MIN, INT32_MAX);
  parts.spec.has_resource_claims = !spec["resourceClaims"].items().empty();
  for (const Field& volume : spec["volumes"].items()) {
    if (volume["emptyDir"] || volume["hostPath"]) parts.spec.has_local_storage = true;
    if (const Field claim = volume["persistentVolumeClaim"]) parts.pod.claims.push_back(text_of(claim["claimName"]));
  }
}

// Gives the restarts.
std::int64_t read_container_statuses(const Field& list, ContainerKind kind, cluster::Status& into) {
  std::int64_t restarts = 0;
  for (const Field& container : list.items()) {
    restarts += container["restartCount"].integer(0, INT32_MAX).value_or(0);
    const Field state = container["state"];
    if (const Field waiting = state["waiting"]) into.containers.push_back({kind, text_of(waiting["reason"])});
    if (const Field ended = state["terminated"]) {
      into.containers.push_back(
          {kind, text_of(ended["reason"]), ended["exitCode"].integer(INT32_MIN, INT32_MAX).value_or(0)});
    }
  }
  return restarts;
}

void read_status(const Field& field, PodParts& parts) {
  cluster::Status& status = parts.status;
  cluster::Pod& pod = parts.pod;
  status.phase = text_of(field["phase"]);
  status.reason = text_of(field["reason"]);
  status.is_active = status.phase != "Succeeded" && status.phase != "Failed";
  pod.started = field["startTime"].parsed(parse_rfc3339);
  pod.restarts = read_container_statuses(field["containerStatuses"], ContainerKind::regular, status);
  pod.init_restarts = read_container_statuses(field["initContainerStatuses"], ContainerKind::init, status);
  read_container_statuses(field["ephemeralContainerStatuses"], ContainerKind::ephemeral, status);
  const std::vector<Field> conditions = field["conditions"].items();
  pod.transitions.reserve(conditions.size());
  for (const Field& item : conditions) {
    status.conditions.push_back({text_of(item["type"]), text_of(item["status"]), text_of(item["reason"])});
    pod.transitions.push_back(item["lastTransitionTime"].parsed(parse_rfc3339));
    const cluster::Status::Condition& condition = status.conditions.back();
    if (condition.status != "True") continue;
    if (condition.type == "Ready") status.is_ready = status.is_active;
    if (condition.reason == "EvictionByEvictionAPI") pod.was_evicted = pod.is_terminating;
  }
  set_if_given(parts.spec.qos_class, choose<QosClass>(field["qosClass"], {{"Guaranteed", QosClass::guaranteed},
                                                                          {"Burstable", QosClass::burstable},
                                                                          {"BestEffort", QosClass::best_effort}}));
}

}  // namespace

PodParts read_pod_parts(const Field& object) {
  PodParts parts{{read_identity(object, true)}, read_labels(object)};
  read_metadata(object["metadata"], parts);
  read_spec(object["spec"], parts);
  read_status(object["status"], parts);
  return parts;
}

}  // namespace sublet::descheduler
