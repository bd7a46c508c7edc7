#pragma once

#include <vector>

#include "kernel/cgroup/cgroup_dir.h"

namespace sublet::kernel {

// A handle that keeps meaning one process after its number is reused. Empty before Linux 5.3.
Fd open_process(pid_t pid);
bool has_exited(const Fd& process);

// Asks a group's processes, as just listed, to stop: SIGTERM, and SIGCONT for those that are stopped.
Result<> terminate_members(const CgroupDir& dir, const std::vector<pid_t>& pids);

// Kills them and any forked since, and returns handles on some for release_memory.
Result<std::vector<Fd>> kill_members(const CgroupDir& dir, std::vector<pid_t> pids);

// Frees a killed process's memory in this thread. At idle priority the process may wait long to do so itself.
// Blocks. Does nothing before Linux 5.15.
void release_memory(const Fd& process);

}  // namespace sublet::kernel
