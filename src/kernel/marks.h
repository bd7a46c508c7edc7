#pragma once

#include <optional>
#include <vector>

#include "kernel/knobs.h"

// A note on a cgroup of the values that the agent has put in one of its knobs for the time being. It is an extended
// attribute: it never waits for a disk, outlives the agent, and goes with the group.
namespace sublet::kernel {

// Succeeds without effect on a kernel that has no such attributes (before Linux 5.7).
Result<> set_mark(const CgroupDir& dir, Knob knob, const std::vector<Level>& levels);
void clear_mark(const CgroupDir& dir, Knob knob);

// Nothing on such a kernel, and no levels where there is no mark.
std::optional<std::vector<Level>> read_mark(const CgroupDir& dir, Knob knob);

}  // namespace sublet::kernel
