#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

// Every metric of every program. A scrape takes its help text from here, and so does the manual's reference.
namespace sublet {

struct MetricFacts {
  enum class Server : std::uint8_t { agent, kubernetes_agent, controller, descheduler };

  Server server;
  std::string_view name;
  const char* labels;  // In Markdown: each label, and its values if they are fixed.
  const char* help;

  [[nodiscard]] constexpr bool is_counter() const { return name.ends_with("_total"); }
};

inline constexpr auto kMetrics = [] {
  using enum MetricFacts::Server;
  constexpr const char* kAccounts =
      "`account`: `capacity`, `reserved`, `used`, `lendable`, `lent`, and on Kubernetes `advertised`, `requested`";
  constexpr const char* kGroups = "`group`: `kubepods`, `burstable`, `besteffort`";
  constexpr const char* kNamespaceAmounts = "`batch_namespace`; `account`: `requested`, `cap`";
  return std::to_array<MetricFacts>({
      {agent, "sublet_build_info", "`version`", "Always 1. The controller also exports this metric."},
      {agent, "sublet_ready", "", "1 while /readyz passes."},
      {agent, "sublet_dry_run", "", "1 while the agent only decides and reports."},
      {agent, "sublet_policy_in_force", "", "1 while a policy selects this node."},
      {agent, "sublet_refused_policies", "", "The number of policies whose latest version the agent cannot read."},
      {agent, "sublet_cpu_cores", kAccounts, "The node's CPU, by the amounts in the glossary."},
      {agent, "sublet_memory_bytes", kAccounts, "The node's memory, by the amounts in the glossary."},
      {agent, "sublet_pods", "`class`: `service`, `batch`, `system`", "The number of pods or workloads."},
      {agent, "sublet_service_lost_ratio", "`cause`: `cpu_wait`, `throttling`, `memory_stall`, `io_stall`",
       "The largest share of its time that any service has just lost to this cause, whether or not batch was to "
       "blame."},
      {agent, "sublet_harm_limit",
       "`resource`: `cpu`, `disk_reads`, `disk_writes`, `page_cache`; `device`; `symptom`: `io_stall`, `cpu_wait`, "
       "`latency`, `interrupts`, `disk_latency`, `forks`, `refaults`",
       "Each limit that batch has because it harmed a service, while that limit lasts. The unit is cores for a CPU "
       "cap, bytes a second for a disk cap, and bytes for page cache that is kept for services."},
      {agent, "sublet_service_working_cache_bytes", "", "The page cache that counts as services' use."},
      {agent, "sublet_service_refault_bytes_per_second", "",
       "The rate at which services read back page cache that they had lost."},
      {agent, "sublet_latency_objectives", "`state`: `met`, `missed`, `unknown`",
       "The number of services that have a latency objective."},
      {agent, "sublet_left_behind_bytes", "",
       "The memory that finished or killed jobs have left in tmpfs files and SysV segments."},
      {agent, "sublet_waiting_jobs", "", "On a plain host, the number of batch jobs that wait for memory."},
      {agent, "sublet_changed_values", "", "The number of values that a restore would put back."},
      {agent, "sublet_supervised_values", "",
       "The number of values, such as caps, holds and bursts, that are lifted when the agent stops."},
      {agent, "sublet_journal_writable", "", "0 while the state folder's disk is full, read-only or failing."},
      {agent, "sublet_skipped_settings", "`state`: `unsupported`, `replaced`, `failed`",
       "The number of settings that a policy asks for and the agent does not apply as asked."},
      {agent, "sublet_actions_total", "`action`: `write`, `restore`, `reclaim`, `evict`, `kill`, `oom-kill`",
       "Entries that the agent has added to the audit trail."},
      {agent, "sublet_eviction_thresholds_met", "`plugin`",
       "The number of eviction thresholds that are exceeded, even if not yet for long enough to evict."},
      {agent, "sublet_dry_run_victims", "`plugin`", "The number of pods that a plugin in dry run would evict."},
      {agent, "sublet_repairs_total", "", "Values that the agent wrote again after another program changed them."},

      {kubernetes_agent, "sublet_group_cpu_cores", kGroups,
       "The CPU that one of the kubelet's cgroups used in the last second. kubepods contains the other two."},
      {kubernetes_agent, "sublet_group_memory_bytes", kGroups,
       "The memory that one of the kubelet's cgroups uses, without page cache."},
      {kubernetes_agent, "sublet_eviction_requests_total",
       "`outcome`: `accepted`, `gone`, `budget`, `refused`, `unanswered`",
       "Requests to the Eviction API. `gone` means that the pod had already ended, and `budget` that a "
       "PodDisruptionBudget blocked it. After `unanswered`, the server may still have acted."},
      {kubernetes_agent, "sublet_evictions_total", "`plugin`", "Evictions that the API server accepted."},
      {kubernetes_agent, "sublet_api_requests_total", "`method`, `code`",
       "Requests to the API server. Code 0 means no answer. The controller also exports this metric."},
      {kubernetes_agent, "sublet_api_lists_total", "`resource`",
       "Times that the agent listed a whole collection. A healthy agent lists each one once."},
      {kubernetes_agent, "sublet_rounds_total", "", "Rounds of measuring, deciding and acting."},
      {kubernetes_agent, "sublet_round_seconds_total", "", "Time spent in rounds."},
      {kubernetes_agent, "sublet_step_seconds_total", "`step`: `read`, `reclaim`, `values`",
       "Time spent reading pods' cgroups (read), deciding what to lend and evict (reclaim), and planning cgroup values "
       "(values)."},
      {kubernetes_agent, "sublet_foreign_agent_running", "`product`: `koordinator`, `katalyst`",
       "1 while that product's own agent runs on the node, which keeps this agent in dry run."},
      {kubernetes_agent, "sublet_numa_pods", "`outcome`: `placed`, `unpinned`",
       "The number of Guaranteed pods that the agent has tried to place on NUMA nodes."},
      {kubernetes_agent, "sublet_numa_promised_bytes", "",
       "The memory that is promised to pinned pods, which batch may not use."},
      {kubernetes_agent, "sublet_nri_registered", "",
       "1 while the container runtime tells the agent of each container's start."},
      {kubernetes_agent, "sublet_nri_holds_total", "`outcome`: `settled`, `late`",
       "Container starts and resizes that waited for the agent. A late one went ahead before all its values were "
       "written."},

      {controller, "sublet_controller_leading", "",
       "1 while this replica is sure that it is the leader, and otherwise 0."},
      {controller, "sublet_controller_problems", "", "The number of problems that /readyz lists."},
      {controller, "sublet_controller_nodes", "`agent`: `heard`, `silent`",
       "The number of nodes whose agent is reporting (`heard`), or has stopped (`silent`)."},
      {controller, "sublet_controller_policies", "`phase`", "The number of policies, by the phase of their rollout."},
      {controller, "sublet_controller_admissions_total",
       "`outcome`: `untouched`, `marked`, `onboarded`, `left_alone`, `overflowed`, `queued`, `retries_kept`, "
       "`allowed`, "
       "`wrong_unit`, `over_cap`, `put_off`, `other_node`, `silent_node`, `malformed`, `failed`",
       "Requests that the webhook answered. A new pod is `untouched` if no policy changes it, `marked` if it only gets "
       "labels or a priority, and `left_alone` if it cannot be onboarded. For lack of room, it has `overflowed` to "
       "ordinary resources or is `queued`. `retries_kept` is a Job that was changed so that evictions cost it nothing. "
       "`wrong_unit` is a refused amount, `over_cap` is a refusal by a namespace's "
       "cap, and `put_off` is a request to retry. `other_node` is a refused eviction by another node's agent, and "
       "`silent_node` is a refused binding to a node whose agent has stopped. `allowed` is any such check that "
       "passed."},
      {controller, "sublet_controller_dropped_requests_total", "`reason`: `crowded`, `slow`, `unreadable`, `abandoned`",
       "Requests to the webhook that got no verdict: there were too many at once (crowded), one took too long (slow), "
       "one was too large or broke off (unreadable), or its caller had gone (abandoned)."},
      {controller, "sublet_batch_waiting_pods", "",
       "The number of pods that request batch resources and have no node. Only the leader exports `sublet_batch_` "
       "metrics."},
      {controller, "sublet_batch_longest_wait_seconds", "", "How long the oldest of those pods has waited."},
      {controller, "sublet_batch_cores", kNamespaceAmounts,
       "The batch CPU that a namespace's unfinished pods request, and its cap if it has one. The metrics with this "
       "label cover the 100 namespaces that were most recently active."},
      {controller, "sublet_batch_memory_bytes", kNamespaceAmounts, "The same for batch memory."},
      {controller, "sublet_batch_core_seconds_total", "`batch_namespace`; `account`: `used`, `requested`, `lost`",
       "The CPU time that batch has used, has requested, and has lost to evictions."},
      {controller, "sublet_batch_memory_byte_seconds_total", "`batch_namespace`; `account`: `used`, `requested`",
       "The memory that batch has used and has requested, summed over time."},
      {controller, "sublet_batch_waited_seconds_total", "`batch_namespace`",
       "The time that batch pods waited for a node."},
      {controller, "sublet_batch_pods_total", "`batch_namespace`; `outcome`: `evicted`, `overflowed`",
       "Pods that agents have evicted, and pods that were sent to ordinary resources for lack of batch resources."},
      {controller, "sublet_controller_certificate_seconds_left", "",
       "The time until the webhook's certificate expires."},

      {descheduler, "descheduler_pods_evicted_total", "`result`, `strategy`, `profile`, `namespace`, `node`",
       "Pods that a strategy chose. `result` is `success` (in a dry run too), `error`, `blocked`, `background`, or the "
       "text of the limit that was reached. After 1,000 series, new ones have `other` as their namespace and node."},
      {descheduler, "descheduler_loop_duration_seconds", "",
       "A histogram of the time that whole cycles take, evictions included."},
      {descheduler, "descheduler_strategy_duration_seconds", "`strategy`, `profile`",
       "A histogram of the time that each strategy takes to plan."},
      {descheduler, "descheduler_build_info", "`AppVersion`, `DeschedulerVersion`", "Always 1."},
      {descheduler, "sublet_descheduler_skipped_cycles_total", "",
       "Cycles that were due and did not run, or were cut short."},
      {descheduler, "sublet_descheduler_leading", "",
       "1 while this replica is sure that it is the leader, and otherwise 0."},
  });
}();

// A name that the table lacks does not compile.
struct Metric : MetricFacts {
  consteval Metric(const char* wanted) : MetricFacts(*std::ranges::find(kMetrics, wanted, &MetricFacts::name)) {}
};

}  // namespace sublet
