#pragma once

#include <cstdint>

#include "model/cpus.h"

namespace sublet::strategies {

// `count` of the CPUs that are not barred, or all of them if there are fewer. Whole cores come first, so that batch
// shares few with services, and NUMA nodes take turns. A larger count only adds to a smaller one's choice.
CpuSet choose_cpus(const std::vector<Cpu>& cpus, const CpuSet& barred, std::int64_t count);

}  // namespace sublet::strategies
