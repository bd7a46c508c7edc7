#include "policy/policy_reader.h"
#include "policy/settings/parts.h"

namespace sublet {

void describe_cpu_priority(const Schema<CpuPolicy>& spec) {
  using enum BatchPriority;
  const auto cpu = spec.section("cpu", "How batch gives way on the CPUs, and how services can burst.");
  cpu.field("batchPriority", &CpuPolicy::batch_priority,
            words<BatchPriority>({{"idle", idle}, {"weight", weight}, {"unchanged", unchanged}}), Scope::both,
            "With {default}, the default, batch runs only when nothing else wants the CPU. With weight it has a low "
            "weight, as Kubernetes gives. With unchanged, its priority is not written.");
}

void describe_cpu_cap(const Schema<CpuCapPolicy>& spec) {
  const auto cap =
      spec.section("cpu.cap", "A limit on all batch together, while services wait for a CPU because of it.");
  cap.field("enabled", &CpuCapPolicy::enabled, boolean(), "Whether batch is ever capped.");
  cap.field("serviceWait", &CpuCapPolicy::service_wait, percent(1, 100), "The added waiting that counts as harm");
  cap.field("minimum", &CpuCapPolicy::minimum, cpu_amount(parse_workload_cpu, kLeastCpuLimit), "The lowest cap");
}

void describe_suppression(const Schema<SuppressionPolicy>& spec) {
  using Settings = SuppressionPolicy;
  using enum Settings::Means;
  const auto suppress =
      spec.in(Scope::cluster_node)
          .section("cpu.suppress", "Holds the BestEffort group to the CPU that all else leaves below a threshold.");
  suppress.field("by", &Settings::means, words<Settings::Means>({{"none", none}, {"quota", quota}, {"cpuset", cpuset}}),
                 "With a quota, with a cpuset, or not at all.");
  suppress.field("threshold", &Settings::threshold, percent(), "The share of the CPUs that all pods may use together.");
  suppress.field("minimum", &Settings::minimum, percent(), "The share of the CPUs that the group always gets.");
}

}  // namespace sublet
