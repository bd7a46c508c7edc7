#pragma once

#include "model/pod.h"
#include "syntax/field.h"

// CPU and memory in a Kubernetes resource list, under each of their names.
namespace sublet {

inline constexpr std::string_view kBatchCpu = "kubernetes.io/batch-cpu";
inline constexpr std::string_view kBatchMemory = "kubernetes.io/batch-memory";
inline constexpr std::string_view kReclaimedCpu = "resource.katalyst.kubewharf.io/reclaimed_millicpu";
inline constexpr std::string_view kReclaimedMemory = "resource.katalyst.kubewharf.io/reclaimed_memory";

Resources read_amounts(const Field& list);
Resources read_batch_amounts(const Field& list);
Resources read_reclaimed_amounts(const Field& list);

}  // namespace sublet
