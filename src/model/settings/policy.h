#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "model/numa.h"
#include "model/rollout.h"
#include "model/selector.h"
#include "model/settings/eviction.h"
#include "model/settings/lending.h"
#include "model/settings/parts.h"

namespace sublet {

// Something already on a plain host. Exactly one of `unit` and `cgroup` is set.
struct HostWorkload {
  std::string name;
  PodClass pod_class = PodClass::service;
  std::string unit;
  std::string cgroup;
  Resources resources;  // A service's reservation, or batch's limit.
  std::int32_t priority = 0;

  friend bool operator==(const HostWorkload&, const HostWorkload&) = default;
};

struct MemoryPolicy {
  bool enabled = true;
  BasisPoints reclaim_at = 80_pct;
  BasisPoints hold_at = 85_pct;
  BasisPoints evict_at = 90_pct;
  BasisPoints kill_at = 97_pct;
  Duration longest_hold = 30s;
  Duration grace_period = 10s;
  bool working_sets = true;  // Page cache that services keep using counts as their use.
  // The kubelet's soft threshold on memory.available, which no object of the API shows. It is an amount or a share.
  Bytes kubelet_soft_amount;
  BasisPoints kubelet_soft_share;

  [[nodiscard]] Bytes kubelet_soft_threshold(Bytes capacity) const {
    return std::min(kubelet_soft_amount + share_of(capacity, kubelet_soft_share), capacity / 2);
  }
  friend bool operator==(const MemoryPolicy&, const MemoryPolicy&) = default;
};

// A policy that selects pods.
struct PodRule {
  std::vector<std::string> namespaces;  // Empty for all.
  Selector selector;
  Overrides overrides;
  std::optional<bool> exempt;
  std::optional<bool> keeps_requests;
  std::optional<LatencyObjective> latency;
  std::optional<PodName> only;  // On a plain host, the one workload that it is for.
  std::string policy;           // In a cluster, its name.

  [[nodiscard]] bool selects(const Pod& pod) const;

  friend bool operator==(const PodRule&, const PodRule&) = default;
};

// A revision that is being tried on some pods, with the parts that it changes.
struct PodTrial {
  std::string source;  // Such as "revision 3 of policy default".
  rollout::Trial trial;
  std::optional<BurstSettings> burst;
  std::optional<MemoryQosPolicy> memory_qos;

  friend bool operator==(const PodTrial&, const PodTrial&) = default;
};

// A QoSPolicy, or all those that select one node, combined. The defaults are the built-in policy.
struct Policy {
  std::string name = "built-in";
  std::vector<HostWorkload> host_workloads;
  LendingPolicy lending;
  BatchPriority batch_priority = BatchPriority::idle;
  MemoryPolicy memory;
  EvictionPolicy eviction;
  ClassSources classes;
  bool drain = false;
  std::vector<PodRule> pod_rules;  // A later one overrules an earlier, here and in the other lists.
  BurstPolicy burst;
  MemoryQosPolicy memory_qos;
  AnnotationPolicy annotations;
  std::vector<Canary> canaries;
  std::vector<PodTrial> pod_trials;
  numa::Rules numa;
  Parts settings;                  // Those that are one strategy's own, or one eviction plugin's.
  std::vector<std::string> specs;  // What it was made from, as JSON, the weakest first.
  // By the path of a section, such as "cpu.burst": the names of the policies that set some of it, the strongest first.
  // The empty path has all those that are for the whole node.
  std::map<std::string, std::string, std::less<>> origins;

  // Such as "policy a,b".
  [[nodiscard]] std::string source_of(std::string_view section) const;
  // Like `name`, without the policies that are for other pods.
  [[nodiscard]] std::string names_for(const Pod& pod) const;
  friend bool operator==(const Policy&, const Policy&) = default;
};

// What stays of a policy that has gone, for as long as its batch runs: all that holds batch in, and nothing else.
Policy guard_from(const Policy& last);

// The pod with its class and overrides. An exempt pod becomes `system`, which is measured and never touched.
Pod under_policy(Pod pod, const Policy& policy);

// Null for a pod that has none. Batch never has.
const LatencyObjective* objective_of(const Pod& pod, const Policy& policy);

// No namespaces is all of them.
bool selects(const std::vector<std::string>& namespaces, const Selector& selector, const Pod& pod);

// The longest grace period that a pod is left, when nothing is short yet or it is already stopping.
Duration longest_wait_for(const Pod& pod, const Policy& policy);

}  // namespace sublet
