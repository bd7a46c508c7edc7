#include "descheduler/readers/descheduler_policy.h"

#include <algorithm>

#include "base/quantity.h"
#include "descheduler/readers/profile_reader.h"
#include "objects/selector_reader.h"
#include "syntax/configuration.h"

namespace sublet::descheduler {
namespace {

void read_limits(const Field& root, Policy& policy) {
  policy.per_cycle = read_count(root["maxNoOfPodsToEvictTotal"]);
  policy.per_node = read_count(root["maxNoOfPodsToEvictPerNode"]);
  policy.per_namespace = read_count(root["maxNoOfPodsToEvictPerNamespace"]);
}

Prometheus read_prometheus(const Field& field) {
  field.allow_only({"url", "authToken"});
  Prometheus prometheus{field["url"].required("url: https://prometheus.monitoring:9090").text().value_or("")};
  if (field["url"] && !prometheus.url.starts_with("https://") && !prometheus.url.starts_with("http://")) {
    field["url"].fault(R"(write it like "https://prometheus.monitoring:9090")");
  }
  field["authToken"].allow_only({"secretReference"});
  if (!field["authToken"]) return prometheus;
  const Field secret = field["authToken"]["secretReference"];
  secret.allow_only({"namespace", "name"});
  prometheus.secret_namespace =
      secret["namespace"].required("namespace: kube-system").parsed(parse_short_name).value_or("");
  prometheus.secret_name = secret["name"].required("name: prometheus-token").parsed(parse_object_name).value_or("");
  return prometheus;
}

void read_providers(const Field& root, Policy& policy) {
  constexpr std::string_view kSources[] = {"KubernetesMetrics", "Prometheus"};
  const bool is_needed[] = {policy.needs.metrics_api, !policy.needs.queries.empty()};
  bool is_given[] = {false, false};
  const Field providers = root["metricsProviders"];
  for (const Field& item : providers.items()) {
    item.allow_only({"source", "prometheus"});
    const auto source = item["source"].required("source: KubernetesMetrics").one_of(kSources);
    if (source && std::exchange(is_given[*source], true)) item["source"].fault("given twice; remove one");
    if (source == 1) policy.prometheus = read_prometheus(item["prometheus"]);
  }
  const Field collector = root["metricsCollector"];
  collector.allow_only({"enabled"});
  if (read_flag(collector["enabled"]) && std::exchange(is_given[0], true))
    collector.fault("it cannot stand beside the provider KubernetesMetrics; remove it");
  for (const std::size_t source : {0UZ, 1UZ}) {
    if (is_needed[source] && !is_given[source])
      providers.fault(fmt::format(R"(LowNodeUtilization needs a provider; add "- source: {}")", kSources[source]));
  }
}

void read_kubernetes(const Field& root, Policy& policy) {
  root.allow_only({"apiVersion", "kind", "metadata", "nodeSelector", "maxNoOfPodsToEvictTotal",
                   "maxNoOfPodsToEvictPerNode", "maxNoOfPodsToEvictPerNamespace", "gracePeriodSeconds",
                   "evictionFailureEventNotification", "metricsProviders", "metricsCollector", "profiles"});
  set_if_given(policy.nodes, root["nodeSelector"].parsed(parse_selector));
  policy.grace_period_seconds = read_count(root["gracePeriodSeconds"]);
  policy.announces_failures = read_flag(root["evictionFailureEventNotification"]);
  for (const Field& item : root["profiles"].items()) read_kubernetes_profile(item, policy);
  read_providers(root, policy);
}

Election read_election(const Field& field) {
  field.allow_only({"leaderElect", "leaseDuration", "renewDeadline", "retryPeriod", "resourceLock", "resourceName",
                    "resourceNamespace"});
  std::ignore = field["resourceLock"].one_of({"leases", "configmapsleases", "endpointsleases"});
  return {field["leaderElect"].boolean().value_or(true),
          field["resourceNamespace"].parsed(parse_short_name).value_or("koordinator-system"),
          field["resourceName"].parsed(parse_object_name).value_or("koord-descheduler"),
          field["leaseDuration"].parsed(parse_duration).value_or(15s),
          field["renewDeadline"].parsed(parse_duration).value_or(10s),
          field["retryPeriod"].parsed(parse_duration).value_or(2s)};
}

void read_koordinator(const Field& root, Policy& policy) {
  root.allow_only({"apiVersion", "kind", "nodeSelector", "maxNoOfPodsToEvictTotal", "maxNoOfPodsToEvictPerNode",
                   "maxNoOfPodsToEvictPerNamespace", "deschedulingInterval", "dryRun", "leaderElection",
                   "clientConnection", "healthzBindAddress", "metricsBindAddress", "enableProfiling",
                   "enableContentionProfiling", "profiles"});
  Remarks remarks{policy.notes};
  policy.nodes = read_selector(root["nodeSelector"]);
  Running& running = policy.running;
  running.dry_run = read_flag(root["dryRun"]);
  set_if_given(running.interval, root["deschedulingInterval"].parsed(parse_duration));
  running.election = read_election(root["leaderElection"]);
  running.election.enabled = running.election.enabled && running.interval > 0s;
  running.plain_address =
      root["metricsBindAddress"].text().value_or(root["healthzBindAddress"].text().value_or(":10251"));
  if (const Field health = root["healthzBindAddress"]; health && health.text() != running.plain_address) {
    remarks.add(health, "has no effect: /healthz is served at metricsBindAddress");
  }
  const Field connection = root["clientConnection"];
  connection.allow_only({"kubeconfig", "acceptContentTypes", "contentType", "qps", "burst"});
  if (!text_of(connection["kubeconfig"]).empty()) running.kubeconfig = connection["kubeconfig"].text();
  remarks.add_if_given(connection, {"acceptContentTypes", "contentType", "qps", "burst"}, "has no effect");
  remarks.add_if_given(root, {"enableProfiling", "enableContentionProfiling"}, "has no effect");
  for (const Field& item : root["profiles"].items()) read_koordinator_profile(item, policy);
}

}  // namespace

Result<Policy> read_descheduler_policy(std::string_view text, std::string_view file) {
  ASSIGN_OR_RETURN(const auto document,
                   find_configuration(text, file, {"DeschedulerPolicy", "DeschedulerConfiguration"}));
  Faults faults;
  const Field root(document, file, faults);
  const auto kind =
      root["kind"].required("kind: DeschedulerPolicy").one_of({"DeschedulerPolicy", "DeschedulerConfiguration"});
  std::ignore = root["apiVersion"].required("apiVersion: descheduler/v1alpha2").one_of({"descheduler/v1alpha2"});
  RETURN_IF_FAILED(faults.result());

  Policy policy;
  read_limits(root, policy);
  kind == 0 ? read_kubernetes(root, policy) : read_koordinator(root, policy);
  RETURN_IF_FAILED(faults.result());
  const auto is_idle = [](const Profile& profile) { return profile.strategies.empty(); };
  if (std::ranges::all_of(policy.profiles, is_idle))
    policy.notes.emplace_back("no strategy is enabled, so nothing is evicted");
  return policy;
}

}  // namespace sublet::descheduler
