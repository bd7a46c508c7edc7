#pragma once

#include "base/units.h"
#include "kernel/cgroup/cgroup_dir.h"

namespace sublet::kernel {

// The file that drops a group's cache on a mainline kernel.
const char* reclaim_file(CgroupVersion version);

// Drops about `amount` of a group's page cache, and says how much went. Blocks for up to a second.
Result<Bytes> drop_cache(const CgroupDir& dir, Bytes amount);

}  // namespace sublet::kernel
