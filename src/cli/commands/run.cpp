#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/random.h>
#include <sys/statvfs.h>

#include <cstdlib>

#include "agent/queries/control_socket.h"
#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/flags/command_line.h"
#include "cli/inputs.h"
#include "cli/notices.h"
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
  std::uint64_t random = 0;
  if (::getrandom(&random, sizeof random, 0) < 0) return fail_errno("choosing an identifier");
  return Tree::map({{"request", "run"},
                    {"uid", fmt::format("{:016x}", random)},
                    {"name", name},
                    {"class", arguments.pod_class},
                    {"cpuMilli", asked.cpu},
                    {"memoryBytes", asked.memory}});
}

Result<Tree> get_placed(const std::string& state_dir, const Tree& request) {
  constexpr int kTries = 5;  // An agent may be restarted while it has the request.
  Result<Tree> answer;
  for (int tried = 0; tried < kTries; ++tried) {
    ASSIGN_OR_RETURN(auto client, ControlClient::connect(state_dir, kAgentStartup));
    answer = client.ask(request, kPlacing);
    if (answer || answer.error().code != ECONNRESET) break;
  }
  return answer;
}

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
Result<> run_command(const RunArguments& arguments, const std::vector<std::string>& command) {
  ASSIGN_OR_RETURN(const auto request, request_for(arguments, command));
  // First, so that it stays outside the workload's cgroup and outlives a kill.
  RETURN_IF_FAILED(relay_notices(arguments.state_dir, request["uid"].text));
  ASSIGN_OR_RETURN(const auto placed, get_placed(arguments.state_dir, request));
  for (const Tree& warning : placed["warnings"].children) log::warning("warning: {}", warning.text);
  rank_for_oom_killer(placed["expendable"].text == "true", arguments.pod_class == "service");
  if (arguments.pod_class == "batch" && !arguments.host_ipc) {
    // It takes CAP_SYS_ADMIN, which an ordinary user lacks.
    const Result<> left = leave_the_hosts_ipc();
    if (!left && ::geteuid() == 0) log::warning("warning: it shares the host's /dev/shm: {}", left.error().message);
  }
  become(command);
}

constexpr std::string_view kRunDescription = R"(
Put the command after `--`. With `--class batch`, it runs on what services leave idle. It can be
slowed at any time, and it can be killed when memory runs short: it gets SIGTERM and then SIGKILL 10 s
later, or SIGKILL at once if there is no time. Nothing restarts it. With `--class service`, the
command is measured and protected from batch.

A standalone agent must be running. Like `nice`, `sublet run` becomes the command, so the process id,
streams, signals and exit status are the command's own. The workload lasts until the last process in
its cgroup ends. If the agent or the kernel ends it, a helper process named `sublet-notices` says why
on its stderr. `sublet run` itself exits with 125 if it fails, such as when no agent answers within
five seconds, and with 126 or 127 if the command cannot be run.

`sublet run` does not refuse batch that asks for more than is lendable. Should the kernel have to
kill for memory, it takes this batch first, because its `oom_score_adj` is 1000.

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
  command.add_flag("--host-ipc", arguments.host_ipc, "Batch shares the host's /dev/shm and SysV IPC");
}

}  // namespace sublet::cli
