#include "agent/metrics.h"

#include <algorithm>

#include "agent/status.h"
#include "base/text.h"
#include "reclaim/eviction/manager.h"

namespace sublet::agent {

void Metrics::add_account(const char* account, const Resources& amounts) {
  if (amounts.cpu) {
    add("cpu_cores", "The node's CPU, by account.", static_cast<double>(amounts.cpu->count) / 1000,
        {{"account", account}});
  }
  if (amounts.memory) {
    add("memory_bytes", "The node's memory, by account.", static_cast<double>(amounts.memory->count),
        {{"account", account}});
  }
}

void Metrics::add_policy(bool in_force, std::size_t refused) {
  add("policy_in_force", "1 when a policy covers this node.", in_force);
  add("refused_policies", "Policies whose latest version is refused.", static_cast<double>(refused));
}

void Metrics::add_harm(const Snapshot& snapshot, const Plan& plan) {
  std::map<Labels, double> limits;
  for (const HarmLimit& limit : plan.limits) {
    const Labels labels{{"resource", std::string(to_string(limit.resource))},
                        {"device", limit.device},
                        {"symptom", std::string(to_string(limit.complaint.symptom))}};
    limits[labels] += static_cast<double>(limit.amount) / (limit.resource == HarmLimit::Resource::cpu ? 1000 : 1);
  }
  for (const auto& [labels, amount] : limits) {
    add("harm_limit", "A limit on batch that follows harm, in cores, bytes a second or bytes.", amount, labels);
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
  add("service_working_cache_bytes", "Page cache that counts as services' use.", static_cast<double>(cache.count));
  add("service_refault_bytes_per_second", "Page cache that services had lost and have just read again.",
      static_cast<double>(refaults.count));
  for (const auto& [state, count] : objectives)
    add("latency_objectives", "Services with a latency objective.", count, {{"state", state}});
}

void Metrics::add_round(const Snapshot& snapshot, const Plan& plan, const Executor& executor, const Clerk& clerk) {
  const auto count = [](auto number) { return static_cast<double>(number); };
  formats::Tree accounts = formats::Tree::map();
  add_accounts(accounts, snapshot, plan.lendable);
  for (const formats::Tree& cpu : accounts["cpuMilli"].children) {
    add_account(cpu.key.c_str(), {cpu.amount<Millicores>(), accounts["memoryBytes"][cpu.key].amount<Bytes>()});
  }
  for (const PodClass pod_class : {PodClass::service, PodClass::batch, PodClass::system}) {
    add("pods", "Pods or workloads, by class.", count(std::ranges::count(snapshot.pods, pod_class, &Pod::pod_class)),
        {{"class", std::string(to_string(pod_class))}});
  }
  for (const auto& [lost, cause] : {std::pair{&Usage::cpu_wait, "cpu_wait"},
                                    {&Usage::throttled, "throttling"},
                                    {&Usage::memory_stall, "memory_stall"},
                                    {&Usage::io_stall, "io_stall"}}) {
    std::optional<BasisPoints> worst;
    for (const Pod& pod : snapshot.pods) worst = pod.is_batch() ? worst : std::max(worst, pod.usage.*lost);
    if (!worst) continue;
    add("service_lost_ratio", "The share of its time that the worst-off service has just lost.",
        count(worst->count) / count((100_pct).count), {{"cause", cause}});
  }
  add_harm(snapshot, plan);
  add("left_behind_bytes", "Memory in tmpfs files and SysV segments of batch that has ended.",
      count(snapshot.node.left_behind.count));
  for (const auto& [kind, state] : {std::pair{Skip::Kind::unsupported, "unsupported"},
                                    {Skip::Kind::replaced, "replaced"},
                                    {Skip::Kind::failed, "failed"}}) {
    add("skipped_settings", "What is wanted and is not done, or is done another way.",
        count(std::ranges::count(plan.skips, kind, &Skip::kind)), {{"state", state}});
  }
  for (const reclaim::Plugin& plugin : reclaim::eviction_plugins()) {
    const Labels labels{{"plugin", std::string(plugin.name)}};
    add("eviction_thresholds_met", "Thresholds of the node that are met, within their tolerance or not.",
        count(std::ranges::count(plan.pressures, plugin.name, &Pressure::plugin)), labels);
    add("dry_run_victims", "Pods that a plugin in dry run would evict.",
        count(std::ranges::count(plan.rehearsals, plugin.name, &Eviction::plugin)), labels);
  }
  add("supervised_values", "Caps, holds, bursts and other values that are lifted when the agent stops.",
      count(std::ranges::count(plan.writes, Lifetime::supervised, &Write::lifetime)));
  add("changed_values", "Values that a restore would put back.", count(executor.changed_values()));
  add("journal_writable", "0 while the state disk is full, read-only or failing.", !clerk.problem());
  add("repairs_total", "Values written again after somebody else changed them.", count(executor.repairs()));
  for (const char* action : {"write", "restore", "reclaim", "evict", "kill", "oom-kill"}) {
    add("actions_total", "Entries in the audit trail.", count(clerk.count_of(action)), {{"action", action}});
  }
}

Result<std::unique_ptr<HttpServer>> serve_endpoints(EventLoop& loop, const AgentOptions& options, Endpoints endpoints) {
  if (!options.listen) return nullptr;
  const auto answer = [&options, endpoints = std::move(endpoints)](std::string_view path) -> HttpServer::Page {
    if (path == "/healthz") return {200, "ok\n"};  // The loop that takes back is the one that answers.
    if (path != "/readyz" && path != "/metrics") return {404, "try /metrics, /healthz or /readyz\n"};
    const std::vector<std::string> problems = endpoints.problems();
    if (path == "/readyz") return readiness_page(problems.empty(), problems);
    Metrics metrics;
    metrics.add("build_info", "Always 1.", 1, {{"version", options.version}});
    metrics.add("ready", "1 when /readyz passes.", problems.empty());
    metrics.add("dry_run", "1 when the agent only decides and reports.", options.dry_run);
    endpoints.measure(metrics);
    return {200, metrics.text(), MetricSet::kContentType};
  };
  return HttpServer::listen(loop, *options.listen, answer);
}

}  // namespace sublet::agent
