#include "policy/settings/parts.h"

namespace sublet {

void describe_cpu_priority(const Schema<Policy>& spec) {
  using enum BatchPriority;
  const auto cpu = spec.section("cpu", "How batch gives way on the CPUs, and how services can burst.");
  cpu.field("batchPriority", &Policy::batch_priority,
            words<BatchPriority>({{"idle", idle}, {"weight", weight}, {"unchanged", unchanged}}), Scope::both,
            "`idle` runs batch only when nothing else wants the CPU. `weight` gives batch a low CPU weight, as "
            "Kubernetes does. `unchanged` leaves its priority alone.");
}

}  // namespace sublet
