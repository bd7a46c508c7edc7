#pragma once

#include "state/state_store.h"

namespace sublet::agent {

// The journal's, if it has one. Otherwise systemd's tree where systemd will serve us, or else our own cgroup.
Result<ParentCgroup> choose_parent_cgroup(StateStore& store, const kernel::CgroupMounts& mounts,
                                          std::optional<Driver> wanted);

// Makes it fit to hold our groups, or says what it lacks. `leaf_cgroup_name` is for ParentCgroup::leaf_cgroup.
Result<> enter_parent_cgroup(Journal& journal, ParentCgroup parent_cgroup, std::string_view leaf_cgroup_name);

// Undoes that, once none of our groups is left.
Result<> leave_parent_cgroup(Journal& journal);

// Turns on, for the children of a v2 group, those controllers that sublet uses and the group has.
Result<> hand_down_controllers(const kernel::CgroupDir& dir);

}  // namespace sublet::agent
