#include "cluster/cluster_metrics.h"

#include <algorithm>

#include "strategies/eviction/manager.h"

namespace sublet::agent {

void add_api_metrics(MetricSet& metrics, const kube::Client& client, const ClusterView& view,
                     const ApiEvictor& evictor) {
  client.measure(metrics);
  for (const auto& [resource, watch] : view.watches()) {
    metrics.add("sublet_api_lists_total", static_cast<double>(watch->lists()), {{"resource", resource}});
  }
  for (const Product product : {Product::koordinator, Product::katalyst}) {
    metrics.add("sublet_foreign_agent_running", view.foreign().foreign_agents().runs(product) ? 1 : 0,
                {{"product", std::string(name_of(product))}});
  }
  using Kind = kube::EvictionOutcome::Kind;
  for (const Kind kind : {Kind::accepted, Kind::gone, Kind::budget, Kind::refused, Kind::unanswered}) {
    const auto& outcomes = evictor.outcomes();
    metrics.add("sublet_eviction_requests_total", outcomes.contains(kind) ? static_cast<double>(outcomes.at(kind)) : 0,
                {{"outcome", std::string(to_string(kind))}});
  }
  for (const strategies::Plugin& plugin : strategies::eviction_plugins()) {
    const std::string name(plugin.name);
    const auto& evictions = evictor.evictions();
    metrics.add("sublet_evictions_total", evictions.contains(name) ? static_cast<double>(evictions.at(name)) : 0,
                {{"plugin", name}});
  }
}

void add_numa_metrics(MetricSet& metrics, const numa::State& state, const Plan& plan) {
  const auto unpinned =
      std::ranges::count_if(state.placements, [](const auto& each) { return each.second.refusal.has_value(); });
  for (const auto& [outcome, count] :
       {std::pair("placed", std::ssize(state.placements) - unpinned), {"unpinned", unpinned}}) {
    metrics.add("sublet_numa_pods", static_cast<double>(count), {{"outcome", outcome}});
  }
  Bytes promised;
  for (const numa::NumaGroup& group : plan.numa.groups) promised += group.promised;
  metrics.add("sublet_numa_promised_bytes", static_cast<double>(promised.count));
}

void add_group_metrics(MetricSet& metrics, const Sampler& sampler) {
  constexpr std::array kNames = {"", "kubepods", "burstable", "besteffort"};
  for (const auto& [group, usage] : sampler.group_usage()) {
    const MetricSet::Labels labels{{"group", kNames.at(static_cast<std::size_t>(group.kind))}};
    if (const auto cpu = usage.cpu) {
      metrics.add("sublet_group_cpu_cores", static_cast<double>(cpu->count) / 1000, labels);
    }
    if (const auto memory = usage.memory) {
      metrics.add("sublet_group_memory_bytes", static_cast<double>(memory->count), labels);
    }
  }
}

}  // namespace sublet::agent
