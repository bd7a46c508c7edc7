#include "cli/notices.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>

#include "agent/watchdog/watchdog.h"
#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "kernel/cgroup/processes.h"

namespace sublet::cli {
namespace {

constexpr int kLookAgainMs = 500;

// A pipe or lock that the command closes must not stay open here.
void keep_only_stderr() {
  ::close(STDIN_FILENO);
  ::close(STDOUT_FILENO);
  ::closefrom(STDERR_FILENO + 1);
  // The standard numbers stay taken, so that no socket is written to as a stream.
  while (::fcntl(STDOUT_FILENO, F_GETFD) < 0 || ::fcntl(STDERR_FILENO, F_GETFD) < 0) {
    if (::open("/dev/null", O_RDWR) < 0) return;
  }
}

bool has_ended(pid_t pid, const Fd& process) {
  if (process) return kernel::has_exited(process);
  return read_file(fmt::format("/proc/{}/status", pid)).value_or("State:\tZ").contains("State:\tZ");
}

void relay(pid_t command, const std::string& state_dir, const std::string& uid) {
  ::prctl(PR_SET_NAME, "sublet-notices");
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  keep_only_stderr();
  const Fd process = kernel::open_process(command);
  NoticeListener listener(state_dir, uid);
  while (!has_ended(command, process)) {
    listener.catch_up(0s);
    pollfd sources[] = {{process.get(), POLLIN}, {listener.descriptor(), POLLIN}};
    ::poll(sources, std::size(sources), process && listener.descriptor() >= 0 ? -1 : kLookAgainMs);
  }
  listener.ask_at_the_end();
  listener.clean_up_if_alone();
}

}  // namespace

NoticeListener::NoticeListener(std::string state_dir, const std::string& uid)
    : state_dir_(std::move(state_dir)), request_(Tree::map({{"request", "watch"}, {"uid", uid}})) {}

void NoticeListener::catch_up(Duration patience) {
  if (!client_) {
    auto client = agent::ControlClient::connect(state_dir_, 0s);
    greeted_ = is_ending_ = false;
    if (client && client->send(request_)) client_ = std::move(*client);
  }
  while (client_) {
    const auto message = client_->receive(greeted_ ? 0s : patience);
    if (!message) client_.reset();
    if (!message || !*message) return;
    if (!std::exchange(greeted_, true)) is_ending_ = (**message)["ending"].is_true();
    was_evicted_ = was_evicted_ || (**message)["evicted"].is_true();
    was_killed_for_others_ = was_killed_for_others_ || (**message)["killedForOthers"].is_true();
    const std::string& notice = (**message)["notice"].text;
    if (!notice.empty() && notice != std::exchange(last_notice_, notice)) log::warning("{}", notice);
  }
}

void NoticeListener::ask_at_the_end() {
  catch_up(0s);
  request_.set("ended", true);
  client_.reset();
  catch_up(1s);
}

void NoticeListener::clean_up_if_alone() const {
  if (!client_) std::ignore = agent::release_if_abandoned(state_dir_, 5s, "the agent died");
}

Result<> relay_notices(const std::string& state_dir, const std::string& uid) {
  const pid_t command = ::getpid();
  const pid_t go_between = ::fork();
  if (go_between < 0) return fail_errno("starting a process");
  if (go_between == 0) {
    ::setsid();  // Out of reach of what is meant for the command's process group.
    if (::fork() == 0) relay(command, state_dir, uid);
    ::_exit(0);
  }
  ::waitpid(go_between, nullptr, 0);
  return {};
}

}  // namespace sublet::cli
