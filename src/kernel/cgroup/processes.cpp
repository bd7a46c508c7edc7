#include "kernel/cgroup/processes.h"

#include <poll.h>
#include <sys/syscall.h>

#include <algorithm>
#include <csignal>
#include <set>
#include <span>

namespace sublet::kernel {
namespace {

constexpr std::size_t kHandlesAtOnce = 256;
constexpr int kMostKillPasses = 8;

bool send(pid_t pid, const Fd& process, int signal) {
  const long sent = process ? ::syscall(SYS_pidfd_send_signal, process.get(), signal, nullptr, 0) : ::kill(pid, signal);
  return sent == 0 || errno == ESRCH;
}

// A number can pass to an outsider between being listed and being signalled. So each process is first held by a
// handle, and signalled only if it is still listed then.
Result<std::vector<Fd>> signal_listed(const CgroupDir& dir, std::span<const pid_t> pids, std::span<const int> signals) {
  Result<std::vector<Fd>> outcome;
  for (std::size_t first = 0; first < pids.size(); first += kHandlesAtOnce) {
    const auto some = pids.subspan(first, std::min(kHandlesAtOnce, pids.size() - first));
    std::vector<Fd> handles;
    for (const pid_t pid : some) handles.push_back(open_process(pid));
    const std::vector<pid_t> members = dir.processes();
    for (std::size_t index = 0; index < some.size(); ++index) {
      if (!std::ranges::binary_search(members, some[index])) continue;
      for (const int signal : signals) {
        if (!send(some[index], handles[index], signal)) outcome = fail_errno("signalling process {}", some[index]);
      }
    }
    if (first == 0 && outcome) *outcome = std::move(handles);
  }
  return outcome;
}

}  // namespace

Fd open_process(pid_t pid) { return Fd(static_cast<int>(::syscall(SYS_pidfd_open, pid, 0))); }

bool has_exited(const Fd& process) {
  pollfd ended{.fd = process.get(), .events = POLLIN};
  return process && ::poll(&ended, 1, 0) > 0;
}

Result<> terminate_members(const CgroupDir& dir, const std::vector<pid_t>& pids) {
  constexpr int kSignals[] = {SIGTERM, SIGCONT};
  RETURN_IF_FAILED(signal_listed(dir, pids, kSignals));
  return {};
}

Result<std::vector<Fd>> kill_members(const CgroupDir& dir, std::vector<pid_t> pids) {
  constexpr int kSignals[] = {SIGKILL};
  if (dir.write("cgroup.kill", "1")) {
    std::vector<Fd> handles;
    pids.resize(std::min(pids.size(), kHandlesAtOnce));
    handles.reserve(pids.size());
    for (const pid_t pid : pids) handles.push_back(open_process(pid));
    return handles;
  }
  // Without cgroup.kill, go round again for those forked meanwhile.
  auto handles = signal_listed(dir, pids, kSignals);
  std::set<pid_t> killed(pids.begin(), pids.end());
  for (int pass = 1; pass < kMostKillPasses && !pids.empty(); ++pass) {
    pids = dir.processes();
    std::erase_if(pids, [&](pid_t pid) { return !killed.insert(pid).second; });
    RETURN_IF_FAILED(signal_listed(dir, pids, kSignals));
  }
  return handles;
}

void release_memory(const Fd& process) {
  if (process) ::syscall(SYS_process_mrelease, process.get(), 0);
}

}  // namespace sublet::kernel
