// What level a knob should have, given the plan and its owner's value. The executor brings it there.
#pragma once

#include "kernel/cgroup/cgroup.h"
#include "model/plan.h"
#include "state/records.h"

namespace sublet::agent {

// Where a target is.
struct Site {
  kernel::Cgroup cgroup;
  std::string unit;  // The systemd unit that owns it, if any.
};

// These two borrow from the plan and the site, and last for one round of the executor.
struct Asked {
  const Target* target = nullptr;
  const Site* site = nullptr;
  const Write* write = nullptr;
  bool on_standby = false;
};

struct Wish {
  const Target* target = nullptr;
  kernel::CgroupVersion version = kernel::CgroupVersion::v2;
  std::string_view unit;
  std::optional<kernel::Level> standing;
  std::optional<kernel::Level> supervised;
  std::optional<kernel::Level> raises;  // The quota that `supervised` is to rise from.
  CpuSet given_away;
  const Pinning* pinning = nullptr;
  bool on_standby = false;
  bool waived = false;
  std::string_view reason;
};

Lane lane_of(const Target& target, Knob knob);

Wish wish_of(const kernel::CgroupDir& dir, Knob knob, const Asked& asked, const Plan& plan);

// The standing value that the owner's leaves room for. This and goal_of() add what they turn down to `declined`.
std::optional<kernel::Level> standing_of(const KnobState& setting, const Wish& wish, std::vector<Skip>& declined);

// What the file should hold now.
kernel::Level goal_of(const KnobState& setting, const Wish& wish, std::vector<Skip>& declined);

}  // namespace sublet::agent
