#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "kernel/cgroup/knobs.h"

// A note on a cgroup of the values that the agent has put in one of its knobs for the time being. It is an extended
// attribute: it never waits for a disk, outlives the agent, and goes with the group.
namespace sublet::kernel {

struct UndoXattr {
  std::vector<RawValue> levels;
  std::optional<RawValue> original;  // The owner's value, should the journal be lost.

  [[nodiscard]] bool has(const RawValue& raw) const { return std::ranges::count(levels, raw) > 0; }
};

// Succeeds without effect on a kernel that has no such attributes (before Linux 5.7).
Result<> set_undo_xattr(const CgroupDir& dir, Knob knob, const UndoXattr& xattr);
void clear_undo_xattr(const CgroupDir& dir, Knob knob);

// Nothing on such a kernel, and no values where the attribute is absent.
std::optional<UndoXattr> read_undo_xattr(const CgroupDir& dir, Knob knob);

}  // namespace sublet::kernel
