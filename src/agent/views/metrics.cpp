#include "agent/views/metrics.h"

#include <algorithm>

#include "agent/views/status.h"
#include "strategies/eviction/manager.h"

namespace sublet::agent {
namespace {

using MetricLabels = MetricSet::Labels;

void add_harm(MetricSet& metrics, const Snapshot& snapshot, const Plan& plan) {
  std::map<MetricLabels, double> limits;
  for (const HarmLimit& limit : plan.limits) {
    const MetricLabels labels{{"resource", std::string(to_string(limit.resource))},
                              {"device", limit.device},
                              {"symptom", std::string(to_string(limit.complaint.symptom))}};
    limits[labels] += static_cast<double>(limit.amount) / (limit.resource == HarmLimit::Resource::cpu ? 1000 : 1);
  }
  for (const auto& [labels, amount] : limits) {
    metrics.add("sublet_harm_limit", amount, labels);
  }
  Bytes cache;
  Bytes refaults;
  std::map<std::string, double> objectives{{"met", 0}, {"missed", 0}, {"unknown", 0}};
  for (const Pod& pod : snapshot.pods) {
    cache += pod.usage.working_cache;
    if (!pod.is_batch()) refaults += pod.usage.refaults.value_or(Bytes{});
    if (pod.latency)
      ++objectives[!pod.latency->value ? "unknown" : pod.latency->value > pod.latency->target ? "missed" : "met"];
  }
  metrics.add("sublet_service_working_cache_bytes", static_cast<double>(cache.count));
  metrics.add("sublet_service_refault_bytes_per_second", static_cast<double>(refaults.count));
  for (const auto& [state, count] : objectives) metrics.add("sublet_latency_objectives", count, {{"state", state}});
}

void add_round(MetricSet& metrics, const LastRound& round, const Executor& executor, const StateWorker& state_worker) {
  const auto& [snapshot, plan, failures] = round;
  const auto count = [](auto number) { return static_cast<double>(number); };
  Tree accounts = Tree::map();
  add_accounts(accounts, snapshot, plan.lendable);
  for (const Tree& cpu : accounts["cpuMilli"].children) {
    add_account(metrics, cpu.key.c_str(), {cpu.amount<Millicores>(), accounts["memoryBytes"][cpu.key].amount<Bytes>()});
  }
  for (const PodClass pod_class : {PodClass::service, PodClass::batch, PodClass::system}) {
    metrics.add("sublet_pods", count(std::ranges::count(snapshot.pods, pod_class, &Pod::pod_class)),
                {{"class", std::string(to_string(pod_class))}});
  }
  for (const auto& [lost, cause] : {std::pair{&Usage::cpu_wait, "cpu_wait"},
                                    {&Usage::throttled, "throttling"},
                                    {&Usage::memory_stall, "memory_stall"},
                                    {&Usage::io_stall, "io_stall"}}) {
    std::optional<BasisPoints> worst;
    for (const Pod& pod : snapshot.pods) worst = pod.is_batch() ? worst : std::max(worst, pod.usage.*lost);
    if (!worst) continue;
    metrics.add("sublet_service_lost_ratio", count(worst->count) / count((100_pct).count), {{"cause", cause}});
  }
  add_harm(metrics, snapshot, plan);
  metrics.add("sublet_left_behind_bytes", count(snapshot.node.left_behind.count));
  for (const auto& [kind, state] : {std::pair{Skip::Kind::unsupported, "unsupported"},
                                    {Skip::Kind::replaced, "replaced"},
                                    {Skip::Kind::failed, "failed"}}) {
    metrics.add(
        "sublet_skipped_settings",
        count(std::ranges::count(plan.skips, kind, &Skip::kind) + std::ranges::count(failures, kind, &Skip::kind)),
        {{"state", state}});
  }
  for (const strategies::Plugin& plugin : strategies::eviction_plugins()) {
    const MetricLabels labels{{"plugin", std::string(plugin.name)}};
    metrics.add("sublet_eviction_thresholds_met",
                count(std::ranges::count(plan.pressures, plugin.name, &Pressure::plugin)), labels);
    metrics.add("sublet_dry_run_victims",
                count(std::ranges::count(plan.dry_run_evictions, plugin.name, &Eviction::plugin)), labels);
  }
  metrics.add("sublet_supervised_values", count(std::ranges::count(plan.writes, Lifetime::leased, &Write::lifetime)));
  metrics.add("sublet_changed_values", count(executor.changed_values()));
  metrics.add("sublet_journal_writable", !state_worker.problem());
  metrics.add("sublet_repairs_total", count(executor.repairs()));
  for (const char* action : {"write", "restore", "reclaim", "evict", "kill", "oom-kill"}) {
    metrics.add("sublet_actions_total", count(state_worker.count_of(action)), {{"action", action}});
  }
}

}  // namespace

void add_account(MetricSet& metrics, const char* account, const Resources& amounts) {
  if (amounts.cpu) {
    metrics.add("sublet_cpu_cores", static_cast<double>(amounts.cpu->count) / 1000, {{"account", account}});
  }
  if (amounts.memory) {
    metrics.add("sublet_memory_bytes", static_cast<double>(amounts.memory->count), {{"account", account}});
  }
}

MetricSet metrics_of(Loop& loop, bool is_ready) {
  const AgentOptions& options = loop.context().options;
  MetricSet metrics;
  metrics.add("sublet_build_info", 1, {{"version", options.version}});
  metrics.add("sublet_ready", is_ready);
  metrics.add("sublet_dry_run", loop.is_dry_run());
  metrics.add("sublet_policy_in_force", loop.inventory().policy.has_value());
  metrics.add("sublet_refused_policies", static_cast<double>(loop.inventory().policy_errors.size()));
  if (loop.times().rounds() > 0) add_round(metrics, loop.last(), loop.executor(), loop.state_worker());
  loop.platform().add_metrics(metrics);
  return metrics;
}

}  // namespace sublet::agent
