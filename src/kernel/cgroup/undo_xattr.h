#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "kernel/cgroup/knobs.h"

// A note on a cgroup of the values that the agent has put in one of its knobs for the time being. It is an extended
// attribute: it never waits for a disk, outlives the agent, and goes with the group.
namespace sublet::kernel {

struct Mark {
  std::vector<Level> levels;
  std::optional<Level> original;  // The owner's value, should the journal be lost.

  [[nodiscard]] bool has(const Level& level) const { return std::ranges::count(levels, level) > 0; }
};

// Succeeds without effect on a kernel that has no such attributes (before Linux 5.7).
Result<> set_mark(const CgroupDir& dir, Knob knob, const Mark& mark);
void clear_mark(const CgroupDir& dir, Knob knob);

// Nothing on such a kernel, and no levels where there is no mark.
std::optional<Mark> read_mark(const CgroupDir& dir, Knob knob);

}  // namespace sublet::kernel
