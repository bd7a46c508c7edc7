#include "agent/watchdog/watchdog.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <csignal>

#include "agent/queries/control_socket.h"
#include "agent/watchdog/hangs.h"
#include "base/log.h"
#include "state/undo.h"

namespace sublet::agent {
namespace {

constexpr std::string_view kBeat = "b";
constexpr std::string_view kLastBeat = "l";
constexpr Duration kDying = 2s;

Result<> first_failure(const Undone& undone) {
  return undone.failures.empty() ? Result<>{} : std::unexpected(undone.failures.front());
}

// `descriptor` is open in the agent, and its hang-up is the sign of its death.
Result<> end_hung_agent(pid_t agent, int descriptor, const std::string& state_dir) {
  constexpr std::string_view kWhy = "the agent hung";
  if (::kill(agent, SIGKILL) != 0 && errno != ESRCH) return fail_errno("killing the agent, which has hung");
  pollfd closed{.fd = descriptor};
  Result<> lifted;
  if (::poll(&closed, 1, kDying / 1ms) == 0) {
    // It is stuck in the kernel with its locks, but will run no more code of its own.
    ASSIGN_OR_RETURN(const auto state, StateDir::own(state_dir));
    ASSIGN_OR_RETURN(auto store, StateStore::borrow(state));
    lifted = first_failure(lift(store, kWhy));
  } else {
    lifted = release_if_abandoned(state_dir, 25s, kWhy);
  }
  // Last, since a full pipe on stderr may be what it hung on.
  log::error("the agent did nothing for {}, and has been killed", to_string(kHungAfter));
  return lifted;
}

// An agent that takes the connection is alive, even if its locks have been removed.
Result<> look_in_on_agent(const std::string& state_dir) {
  auto client = ControlClient::connect(state_dir, 0s);
  if (client && client->send(Tree::map({{"request", "ping"}}))) {
    ucred agent{};
    socklen_t size = sizeof agent;
    ::getsockopt(client->descriptor(), SOL_SOCKET, SO_PEERCRED, &agent, &size);
    if (agent.pid > 0 && hangs_before_it_speaks(agent.pid, client->descriptor())) {
      return end_hung_agent(agent.pid, client->descriptor(), state_dir);
    }
    if (client->receive(1s)) return {};
  }
  return release_if_abandoned(state_dir, 0s, "the agent died");
}

}  // namespace

Watchdog::~Watchdog() {
  if (pid_ == 0) return;
  ::kill(pid_, SIGKILL);
  ::waitpid(pid_, nullptr, 0);
}

Result<> Watchdog::ensure_running() {
  if (!wanted_) return {};
  if (pid_ != 0 && ::waitpid(pid_, nullptr, WNOHANG) == 0) {
    std::ignore = ::write(lifeline_.get(), kBeat.data(), 1);  // A full pipe has beats enough.
    return {};
  }
  pid_ = 0;
  int ends[2];
  if (::pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0) return fail_errno("starting the watchdog");
  const Fd listening_end(ends[0]);
  lifeline_ = Fd(ends[1]);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, listening_end.get(), STDIN_FILENO);
  // Whatever stops the agent, be it a signal to its group or its unit, must leave the watchdog time to act.
  sigset_t blocked;
  sigemptyset(&blocked);
  for (const int number : {SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGPIPE}) sigaddset(&blocked, number);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &blocked);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);

  const char* arguments[] = {"sublet", "watchdog", "--state-dir", state_dir_.c_str(), nullptr};
  pid_t child = 0;
  const int error =
      ::posix_spawn(&child, "/proc/self/exe", &files, &attributes, const_cast<char**>(arguments), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) return std::unexpected(errno_error(error).during("starting the watchdog"));
  pid_ = child;
  return {};
}

void Watchdog::expect_no_beats() { std::ignore = ::write(lifeline_.get(), kLastBeat.data(), 1); }

Result<> keep_watch(const std::string& state_dir) {
  ::prctl(PR_SET_NAME, "sublet-watchdog");
  const pid_t agent = ::getppid();
  // Before the first beat and after the last, the agent may have to wait for its journal or for systemd.
  for (bool expects_beat = false;;) {
    if (expects_beat && hangs_before_it_speaks(agent, STDIN_FILENO) && ::getppid() == agent) {
      RETURN_IF_FAILED(end_hung_agent(agent, STDIN_FILENO, state_dir));
      expects_beat = false;
    }
    pollfd lifeline{.fd = STDIN_FILENO, .events = POLLIN};
    ::poll(&lifeline, 1, expects_beat ? 0 : -1);
    char beats[256];
    const ssize_t count = ::read(STDIN_FILENO, beats, sizeof beats);
    if (count > 0) expects_beat = beats[count - 1] == kBeat.front();
    if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR)) break;
  }
  return release_if_abandoned(state_dir, 25s, "the agent died");
}

Result<> keep_resident_watch(const std::string& state_dir) {
  sigset_t stops;
  sigemptyset(&stops);
  for (const int number : {SIGTERM, SIGINT}) sigaddset(&stops, number);
  ::sigprocmask(SIG_BLOCK, &stops, nullptr);
  constexpr timespec kInterval{.tv_sec = 5};
  std::string last_failure;
  while (::sigtimedwait(&stops, nullptr, &kInterval) < 0) {
    const Result<> tidied = look_in_on_agent(state_dir);
    const std::string failure = tidied ? "" : tidied.error().message;
    if (std::exchange(last_failure, failure) != failure && !tidied) log::error("{}", failure);
  }
  // The agent is being stopped too, and may be killed before it has tidied.
  return release_if_abandoned(state_dir, 0s, "the agent died");
}

Result<> release_if_abandoned(const std::string& state_dir, Duration patience, std::string_view why) {
  const auto state = StateDir::own(state_dir);
  if (state ? !state->has_journal() : state.error().code == ENOENT) return {};
  RETURN_IF_FAILED(state);
  Result<StateStore> store = fail("not opened");
  // It must answer: a dying agent's socket can still take a connection.
  const auto an_agent_answers = [&] {
    auto client = ControlClient::connect(state_dir, 0s);
    return client && client->ask(Tree::map({{"request", "ping"}}), 1s);
  };
  wait_until(patience, [&] {
    store = StateStore::open(*state, 0s);
    return store || store.error().code != EWOULDBLOCK || an_agent_answers();
  });
  if (!store && store.error().code == EWOULDBLOCK) return {};
  RETURN_IF_FAILED(store);
  for (const AuditEntry& repair : store->repairs) log::warning("the journal: {}", repair.reason);
  return first_failure(release_leases(*store, why));
}

}  // namespace sublet::agent
