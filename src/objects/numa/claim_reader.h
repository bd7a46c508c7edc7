#pragma once

#include "model/numa.h"
#include "objects/pod_reader.h"

namespace sublet {

// Null for a pod that the memory manager passes over: one that is not Guaranteed, or has resources at pod level.
std::shared_ptr<const numa::Claim> read_numa_claim(const Field& object, const PodObject& pod);

}  // namespace sublet
