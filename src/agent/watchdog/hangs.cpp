#include "agent/watchdog/hangs.h"

#include <poll.h>
#include <unistd.h>

#include <algorithm>

#include "base/file.h"
#include "base/text.h"

namespace sublet::agent {
namespace {

std::optional<ThreadState> read_thread_state(pid_t process) {
  const std::string thread = fmt::format("/proc/{0}/task/{0}/", process);
  return parse_thread_state(read_file(thread + "stat").value_or(""), read_file(thread + "status").value_or(""));
}

}  // namespace

// 4242 (sublet) S 1 4242 4242 0 -1 4194560 911 0 0 0 31 12 ...
std::optional<ThreadState> parse_thread_state(std::string_view stat, std::string_view status) {
  constexpr std::string_view kSwitches = "\nvoluntary_ctxt_switches:";
  const auto fields = split(stat.substr(stat.rfind(')') + 1), ' ');
  const std::size_t at = status.find(kSwitches);
  if (fields.size() < 13 || at == std::string_view::npos) return std::nullopt;
  status.remove_prefix(at + kSwitches.size());
  const auto switches = parse_integer(trim(status.substr(0, status.find('\n'))));
  const auto in_user = parse_integer(fields[11]);
  const auto in_kernel = parse_integer(fields[12]);
  if (!switches || !in_user || !in_kernel) return std::nullopt;
  return ThreadState{fields[0].front(), Duration(1s) / ::sysconf(_SC_CLK_TCK) * (*in_user + *in_kernel), *switches};
}

Duration time_wasted(const ThreadState& before, const ThreadState& now) {
  const bool is_held_up = now.letter == 'R' || (now.letter == 'D' && now.switches != before.switches);
  return is_held_up ? std::min(now.cpu_time - before.cpu_time, kBetweenHangChecks) : kBetweenHangChecks;
}

bool hangs_before_it_speaks(pid_t agent, int descriptor) {
  std::optional<ThreadState> before;
  for (Duration wasted{}; wasted < kHungAfter;) {
    pollfd readable{.fd = descriptor, .events = POLLIN};
    if (::poll(&readable, 1, kBetweenHangChecks / 1ms) != 0) return false;
    const auto now = read_thread_state(agent);
    if (!now) return false;
    if (before) wasted += time_wasted(*before, *now);
    before = now;
  }
  return true;
}

}  // namespace sublet::agent
