#pragma once

#include "policy/policy_set.h"
#include "syntax/schema/kinds.h"

// The parts of a QoSPolicy's spec. Each function is given a view of the whole spec, and names its own sections.
namespace sublet {

void describe_selection(const Schema<PolicyObject>& spec);
void describe_host_workloads(const Schema<Policy>& spec);
void describe_classes(const Schema<ClassSources>& spec);
void describe_lending(const Schema<LendingPolicy>& spec);
void describe_kept_requests(const Schema<PodRule>& spec);
void describe_cpu_priority(const Schema<Policy>& spec);
void describe_burst(const Schema<BurstPolicy>& spec);
void describe_memory(const Schema<MemoryPolicy>& spec);
void describe_memory_qos(const Schema<MemoryQosPolicy>& spec);
void describe_memory_use(const Schema<MemoryPolicy>& spec);
void describe_eviction(const Schema<EvictionPolicy>& spec);
void describe_protection(const Schema<Overrides>& spec);
void describe_annotations(const Schema<AnnotationPolicy>& spec);
void describe_canaries(const Schema<std::vector<Canary>>& spec);
void describe_numa(const Schema<numa::Rules>& spec);
void describe_rollout(const Schema<PolicyObject>& spec);
void describe_admission(const Schema<PolicyObject>& spec);
void describe_latency(const Schema<PodRule>& spec);

// The rule is made when the first of its fields is read.
inline PodRule& pod_rule_of(PolicyObject& policy) { return policy.pods ? *policy.pods : policy.pods.emplace(); }

// What a canary or a pod's annotation can set.
const ValueKind<BurstSettings>& burst_settings();
const ValueKind<MemorySettings>& memory_settings();

const ValueKind<LatencyObjective>& latency_objective();

// Of a policy, or of a workload on a plain host.
Result<std::string> parse_workload_name(std::string_view text);

}  // namespace sublet
