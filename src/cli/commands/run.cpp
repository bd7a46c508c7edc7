#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/statvfs.h>

#include <cstdlib>

#include "agent/queries/control_socket.h"
#include "base/file.h"
#include "base/log.h"
#include "base/quantity.h"
#include "base/text.h"
#include "cli/flags/command_line.h"
#include "cli/inputs.h"
#include "cli/notices.h"
#include "cli/retries.h"
#include "policy/policy_reader.h"

namespace sublet::cli {
namespace {

struct RunArguments {
  std::string state_dir;
  std::string pod_class;
  std::optional<std::string> name;
  std::optional<std::string> cpu;
  std::optional<std::string> memory;
  bool host_ipc = false;
  bool now = false;
  std::optional<std::string> max_wait;
  std::optional<std::int64_t> retries;
};

using agent::ControlClient;

constexpr Duration kAgentStartup = 5s;
constexpr Duration kPlacing = 60s;

std::string default_name(std::string_view program) {
  std::string name;
  for (const char letter : program.substr(program.rfind('/') + 1)) {
    if (name.size() < 40 && is_workload_name(name + letter)) name += letter;
  }
  return fmt::format("{}-{}", name.empty() ? "command" : name, ::getpid());
}

Result<Tree> request_for(const RunArguments& arguments, const std::vector<std::string>& command) {
  if (command.empty()) return fail("there is no command to run; write it after --");
  const std::string name = arguments.name.value_or(default_name(command.front()));
  if (!is_workload_name(name)) return fail("--name: {} is not a valid name; {}", quote(name), kWorkloadNameRule);
  Resources asked;
  RETURN_IF_FAILED(take_flag("--cpu", arguments.cpu, parse_workload_cpu, asked.cpu));
  RETURN_IF_FAILED(take_flag("--memory", arguments.memory, parse_workload_memory, asked.memory));
  if (arguments.pod_class == "service" && (arguments.now || arguments.max_wait || arguments.retries)) {
    return fail("--now, --max-wait and --retries are for --class batch; a service never waits and is never evicted");
  }
  return Tree::map({{"request", "run"},
                    {"name", name},
                    {"class", arguments.pod_class},
                    {"cpuMilli", asked.cpu},
                    {"memoryBytes", asked.memory}});
}

// One try at a place. Its place in the queue is that of the first.
class Placing {
 public:
  Placing(const RunArguments& arguments, Tree request, Instant arrived, std::optional<Duration> longest_wait)
      : arguments_(arguments), request_(std::move(request)), arrived_(arrived), longest_wait_(longest_wait) {}

  // A retry has been in the queue before.
  Result<Tree> await(bool is_retry) {
    if (is_retry) waiting_since_ = Clock::now();
    constexpr int kTries = 5;  // An agent may be restarted while it has the request.
    for (int tried = 1;; ++tried) {
      ASSIGN_OR_RETURN(auto client, connect());
      Result<Tree> answer = ask(client);
      if (answer || answer.error().code != ECONNRESET || (tried >= kTries && !waiting_since_)) return answer;
    }
  }

 private:
  // A job that waits does so for the next agent too.
  Result<ControlClient> connect() {
    for (bool is_said = false;; is_said = true) {
      auto client =
          ControlClient::connect(arguments_.state_dir, waiting_since_ ? time_left(kAgentStartup) : kAgentStartup);
      if (client || !waiting_since_ || client.error().code != ENOENT) return client;
      give_up_if_late();
      if (!is_said) log::warning("the agent has stopped; still waiting");
    }
  }

  Result<Tree> ask(ControlClient& client) {
    if (!arguments_.now) request_.set("ageMs", std::int64_t{(Clock::now() - arrived_) / 1ms});
    if (waiting_since_) request_.set("waitedMs", std::int64_t{(Clock::now() - *waiting_since_) / 1ms});
    ASSIGN_OR_RETURN(Tree answer, client.ask(request_, kPlacing));
    if (answer["waiting"].is_null()) return answer;
    if (!waiting_since_) waiting_since_ = Clock::now();
    if (!std::exchange(has_said_why_, true)) {
      log::warning("waiting for {} of memory: {}", *request_["memoryBytes"].amount<Bytes>(), answer["waiting"].text);
    }
    while (true) {
      ASSIGN_OR_RETURN(auto later, client.receive(time_left(1h)));
      if (later && later->find("error") != nullptr) return fail("{}", (*later)["error"].text);
      if (later) return std::move(*later);
      give_up_if_late();
    }
  }

  [[nodiscard]] Duration time_left(Duration most) const {
    return longest_wait_ ? std::clamp(*waiting_since_ + *longest_wait_ - Clock::now(), Duration{}, most) : most;
  }

  void give_up_if_late() const {
    if (time_left(1s) >= 1ms) return;
    log::error("gave up after waiting {} for memory", sublet::to_string(*longest_wait_));
    std::exit(kRunGaveUp);
  }

  const RunArguments& arguments_;
  Tree request_;
  Instant arrived_;
  std::optional<Duration> longest_wait_;
  std::optional<Instant> waiting_since_;
  bool has_said_why_ = false;
};

// Should the kernel have to kill after all, it takes batch first. A service started from batch must not inherit that.
void rank_for_oom_killer(bool expendable, bool is_service) {
  constexpr const char* kScoreFile = "/proc/self/oom_score_adj";
  if (!expendable && !(is_service && read_file(kScoreFile).value_or("") == "1000\n")) return;
  std::ignore = write_all(Fd(::open(kScoreFile, O_WRONLY | O_CLOEXEC)).get(), expendable ? "1000" : "0");
}

// What a job leaves in shared memory then goes with its last process. Mounts that the host makes still reach it.
Result<> leave_the_hosts_ipc() {
  if (::unshare(CLONE_NEWIPC | CLONE_NEWNS) != 0) return fail_errno("making namespaces");
  if (::mount(nullptr, "/", nullptr, MS_REC | MS_SLAVE, nullptr) != 0) return fail_errno("detaching its mounts");
  struct statvfs hosts{};
  if (::statvfs("/dev/shm", &hosts) != 0) return {};
  const unsigned long flags = MS_NOSUID | MS_NODEV | ((hosts.f_flag & ST_NOEXEC) != 0 ? MS_NOEXEC : 0);
  const std::string options = fmt::format("mode=1777,size={}", hosts.f_blocks * hosts.f_frsize);
  if (::mount("tmpfs", "/dev/shm", "tmpfs", flags, options.c_str()) != 0) return fail_errno("mounting /dev/shm");
  return {};
}

[[noreturn]] void become(std::vector<std::string> command) {
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  ::execvp(words.front(), words.data());
  const Error error = errno_error(errno);
  log::error("cannot run {}: {}", quote(command.front()), error.message);
  std::exit(error.code == ENOENT ? 127 : 126);
}

// Becomes the command, as nice does, and so returns only an error.
Result<> start_command(const RunArguments& arguments, const Tree& placed, const std::vector<std::string>& command) {
  for (const Tree& warning : placed["warnings"].children) log::warning("warning: {}", warning.text);
  rank_for_oom_killer(placed["expendable"].text == "true", arguments.pod_class == "service");
  if (arguments.pod_class == "batch" && !arguments.host_ipc) {
    // It takes CAP_SYS_ADMIN, which an ordinary user lacks.
    const Result<> left = leave_the_hosts_ipc();
    if (!left && ::geteuid() == 0) log::warning("warning: it shares the host's /dev/shm: {}", left.error().message);
  }
  become(command);
}

Result<> run_command(const RunArguments& arguments, const std::vector<std::string>& command) {
  const Instant arrived = Clock::now();
  ASSIGN_OR_RETURN(auto request, request_for(arguments, command));
  std::optional<Duration> longest_wait;
  RETURN_IF_FAILED(take_flag("--max-wait", arguments.max_wait, parse_duration, longest_wait));
  const auto attempt = [&](const std::string& uid, bool is_retry) -> Result<> {
    request.set("uid", uid);
    ASSIGN_OR_RETURN(const auto placed, Placing(arguments, request, arrived, longest_wait).await(is_retry));
    return start_command(arguments, placed, command);
  };
  if (arguments.retries) return run_with_retries(arguments.state_dir, *arguments.retries, attempt);
  ASSIGN_OR_RETURN(const std::string uid, new_workload_uid());
  // First, so that it stays outside the workload's cgroup and outlives a kill.
  RETURN_IF_FAILED(relay_notices(arguments.state_dir, uid));
  return attempt(uid, false);
}

constexpr std::string_view kRunDescription = R"(
Put the command after `--`. With `--class batch`, it runs on what services leave idle. It can be
slowed at any time, and it can be killed when memory runs short: it gets SIGTERM and then SIGKILL 10 s
later, or SIGKILL at once if there is no time. With `--memory`, it first waits its turn until
that much is lendable. With `--class service`, the command is measured and protected from batch.

A standalone agent must be running. Like `nice`, `sublet run` becomes the command, so the process id,
streams, signals and exit status are the command's own. The workload lasts until the last process in
its cgroup ends. If the agent or the kernel ends it, a helper process named `sublet-notices` says why
on its stderr. `sublet run` itself exits with 125 if it fails, such as when no agent answers within
five seconds, and with 126 or 127 if the command cannot be run.

Batch that gives `--memory` starts once that amount, and the `--memory` of all running batch, fit in
what is lendable, to within 1%. Jobs start in the order in which they arrived, and `sublet status`
lists those that wait. They go on waiting while the agent restarts. Others go past a job only if it has
waited a minute and would not fit even with no batch running. A job that would not fit even in an empty
machine is refused at once, and so is one that finds 1,000 waiting. After `--max-wait`, the exit status
is 124. Batch without `--memory` never waits.

With `--retries`, `sublet run` stays as the command's parent and passes signals on, so one that a
program sends to the whole process group arrives twice. It runs the command again after an eviction,
from its old place in the queue. If the last try is evicted too, the exit status is 123, whatever the
command's was. So `--retries 0` lets a script tell an eviction from a failure. A job that fails by
itself, or exceeds its own `--memory`, is not run again. A file on standard input is read again, but
output is not taken back, so have the command itself write its result.

Should the kernel have to kill for memory, it takes batch first, because its `oom_score_adj` is 1000.

Batch gets an empty `/dev/shm` and its own IPC and mount namespaces, so that its shared memory is
freed when it ends. Give `--host-ipc` to a job that must share memory, semaphores or new mounts with
the host. If the user lacks `CAP_SYS_ADMIN`, every job shares the host's.
)";

}  // namespace

void add_run_command(CommandLine& line) {
  auto& arguments = line.keep<RunArguments>();
  CLI::App& command = line.add({"run", "Run a command as batch or as a service, on a plain host",
                                "sudo sublet run --class batch -- make -j64", kRunDescription},
                               [&] { return run_command(arguments, line.command_to_run); });
  describe_state(command, arguments.state_dir);
  const ValueFlags option{command};
  command.add_option("--class", arguments.pod_class, "A service is protected; batch yields to it, and can be killed")
      ->required()
      ->check(CLI::IsMember({"service", "batch"}));
  option("--name", arguments.name, "NAME", "Name in status and logs");
  option("--cpu", arguments.cpu, "QUANTITY", "What a service reserves, or the most that batch may use");
  option("--memory", arguments.memory, "QUANTITY", "What a service reserves, or the most that batch may use");
  CLI::Option* now =
      command.add_flag("--now", arguments.now, "Start batch at once, even if its memory is not lendable");
  option("--max-wait", arguments.max_wait, "DURATION", "Give up if batch has waited this long for its memory")
      ->excludes(now);
  option("--retries", arguments.retries, "N", "Run batch again after an eviction, up to this many times")
      ->check(CLI::Range(0, 1'000'000));
  command.add_flag("--host-ipc", arguments.host_ipc, "Batch shares the host's /dev/shm and SysV IPC");
}

}  // namespace sublet::cli
