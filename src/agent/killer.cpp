#include "agent/killer.h"

#include "kernel/processes.h"

namespace sublet::agent {

Result<> Killer::kill(const kernel::CgroupDir& group, const std::vector<pid_t>& members) {
  auto killed = kernel::kill_members(group, members);
  RETURN_IF_FAILED(killed);
  reaper_.post([processes = std::make_shared<std::vector<Fd>>(std::move(*killed))] {
    for (const Fd& process : *processes) kernel::release_memory(process);
  });
  return {};
}

}  // namespace sublet::agent
