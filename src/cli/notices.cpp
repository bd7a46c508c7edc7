#include "cli/notices.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>

#include "agent/queries/control_socket.h"
#include "agent/watchdog/watchdog.h"
#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "kernel/cgroup/processes.h"

namespace sublet::cli {
namespace {

using agent::ControlClient;

constexpr int kLookAgainMs = 500;

class Listener {
 public:
  Listener(std::string state_dir, const std::string& uid)
      : state_dir_(std::move(state_dir)), request_(Tree::map({{"request", "watch"}, {"uid", uid}})) {}

  [[nodiscard]] int descriptor() const { return client_ ? client_->descriptor() : -1; }

  // Prints what has come. Waits up to `patience` for a new connection's first word.
  void catch_up(Duration patience) {
    if (!client_) reconnect();
    while (client_) {
      const auto message = client_->receive(greeted_ ? 0s : patience);
      if (!message) client_.reset();
      if (!message || !*message) return;
      greeted_ = true;
      const std::string& notice = (**message)["notice"].text;
      if (!notice.empty() && notice != std::exchange(last_notice_, notice)) log::warning("{}", notice);
    }
  }

  // Has the agent look at the workload once more, since the kernel tells nobody why it killed.
  void ask_at_the_end() {
    catch_up(0s);
    request_.add("ended", true);
    client_.reset();
    catch_up(1s);
  }

 private:
  void reconnect() {
    auto client = ControlClient::connect(state_dir_, 0s);
    greeted_ = false;
    if (client && client->send(request_)) client_ = std::move(*client);
  }

  std::string state_dir_;
  Tree request_;
  std::optional<ControlClient> client_;
  bool greeted_ = false;
  std::string last_notice_;
};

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
  Listener listener(state_dir, uid);
  while (!has_ended(command, process)) {
    listener.catch_up(0s);
    pollfd sources[] = {{process.get(), POLLIN}, {listener.descriptor(), POLLIN}};
    ::poll(sources, std::size(sources), process && listener.descriptor() >= 0 ? -1 : kLookAgainMs);
  }
  listener.ask_at_the_end();
  // With no agent, nobody else would remove the workload's cgroup.
  if (listener.descriptor() < 0) std::ignore = agent::release_if_abandoned(state_dir, 5s, "the agent died");
}

}  // namespace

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
