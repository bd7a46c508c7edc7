#pragma once

#include "model/pod.h"
#include "syntax/field.h"

// CPU and memory in a Kubernetes resource list, under each of their names.
namespace sublet {

struct ResourceNames {
  std::string_view cpu;
  std::string_view memory;
};

inline constexpr ByNameSet<ResourceNames> kLentResources{{{
    {"kubernetes.io/batch-cpu", "kubernetes.io/batch-memory"},
    {"resource.katalyst.kubewharf.io/reclaimed_millicpu", "resource.katalyst.kubewharf.io/reclaimed_memory"},
}}};

bool is_lent(std::string_view resource);

Resources read_amounts(const Field& list);
Resources read_lent_amounts(const Field& list, NameSet names);

}  // namespace sublet
