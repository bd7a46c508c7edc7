#pragma once

#include "state/state_store.h"

namespace sublet::agent {

// The journal's home if it has one. Otherwise systemd's tree where systemd will serve us, or else our own cgroup.
Result<Home> choose_home(Books& books, const kernel::CgroupMounts& mounts, std::optional<Driver> wanted);

// Makes the home fit to hold our groups, or says what it lacks. `shelter_name` is for Home::shelter.
Result<> enter_home(Journal& journal, Home home, std::string_view shelter_name);

// Undoes that, once none of our groups is left.
Result<> leave_home(Journal& journal);

// Turns on, for the children of a v2 group, those controllers that sublet uses and the group has.
Result<> hand_down_controllers(const kernel::CgroupDir& dir);

}  // namespace sublet::agent
