#include <fcntl.h>
#include <poll.h>
#include <sys/random.h>

#include "agent/control_socket.h"
#include "agent/watchdog.h"
#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/child.h"
#include "cli/commands.h"
#include "formats/policy_reader.h"

namespace sublet::cli {
namespace {

using agent::ControlClient;
using formats::Tree;

constexpr Duration kAgentStartup = 5s;
constexpr Duration kPlacing = 60s;
constexpr int kReconnectEveryMs = 500;

std::string default_name(std::string_view program) {
  std::string name;
  for (const char letter : program.substr(program.rfind('/') + 1)) {
    if (name.size() < 40 && is_workload_name(name + letter)) name += letter;
  }
  return fmt::format("{}-{}", name.empty() ? "command" : name, ::getpid());
}

template <class Quantity>
Result<Tree> amount_of(const char* flag, const std::optional<std::string>& text,
                       Result<Quantity> (*parse)(std::string_view)) {
  if (!text) return Tree();
  const auto amount = parse(*text);
  if (!amount) return std::unexpected(amount.error().during("{}", flag));
  return Tree(*amount);
}

Result<Tree> request_for(const RunArguments& arguments) {
  if (arguments.command.empty()) return fail("there is no command to run; write it after --");
  const std::string name = arguments.name.value_or(default_name(arguments.command.front()));
  if (!is_workload_name(name)) return fail("--name: {} is not a valid name; {}", quote(name), kWorkloadNameRule);
  const auto cpu = amount_of("--cpu", arguments.cpu, formats::parse_workload_cpu);
  const auto memory = amount_of("--memory", arguments.memory, formats::parse_workload_memory);
  RETURN_IF_FAILED(cpu);
  RETURN_IF_FAILED(memory);
  std::uint64_t random = 0;
  if (::getrandom(&random, sizeof random, 0) < 0) return fail_errno("choosing an identifier");
  return Tree::map({{"request", "run"},
                    {"uid", fmt::format("{:016x}", random)},
                    {"name", name},
                    {"class", arguments.pod_class},
                    {"cpuMilli", *cpu},
                    {"memoryBytes", *memory}});
}

// The child asks for itself, so that the kernel vouches for the process that is to be moved.
Result<> get_placed(const std::string& state_dir, const Tree& request) {
  constexpr int kTries = 5;  // An agent may be restarted while it has the request.
  Result<Tree> answer;
  for (int tried = 0; tried < kTries; ++tried) {
    auto client = ControlClient::connect(state_dir, kAgentStartup);
    RETURN_IF_FAILED(client);
    answer = client->ask(request, kPlacing);
    if (answer || answer.error().code != ECONNRESET) break;
  }
  RETURN_IF_FAILED(answer);
  for (const Tree& warning : (*answer)["warnings"].children) log::warning("warning: {}", warning.text);
  return {};
}

int become(const RunArguments& arguments, const Tree& request) {
  if (const auto placed = get_placed(arguments.state_dir, request); !placed) {
    log::error("{}", placed.error().message);
    return kRunFailed;
  }
  if (arguments.pod_class == "batch") {
    // Should the kernel have to kill after all, with the agent dead, it takes batch first.
    std::ignore = write_all(Fd(::open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC)).get(), "1000");
  }
  std::vector<char*> words;
  words.reserve(arguments.command.size() + 1);
  for (const std::string& word : arguments.command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  ::execvp(words.front(), words.data());
  const Error error = errno_error(errno);
  log::error("cannot run {}: {}", quote(arguments.command.front()), error.message);
  return error.code == ENOENT ? 127 : 126;
}

// Passes on the agent's notices about one workload, through any number of restarts.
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

}  // namespace

Result<int> run_command(const RunArguments& arguments) {
  const auto request = request_for(arguments);
  RETURN_IF_FAILED(request);
  auto child = Child::start([&] { return become(arguments, *request); });
  RETURN_IF_FAILED(child);

  Listener listener(arguments.state_dir, (*request)["uid"].text);
  std::optional<int> wait_status;
  while (!(wait_status = child->handle_signals())) {
    listener.catch_up(0s);
    pollfd sources[] = {{child->descriptor(), POLLIN}, {listener.descriptor(), POLLIN}};
    ::poll(sources, std::size(sources), listener.descriptor() < 0 ? kReconnectEveryMs : -1);
  }
  listener.catch_up(1s);
  // With no agent, nobody else would remove the workload's cgroup.
  if (listener.descriptor() < 0) std::ignore = agent::tidy_if_abandoned(arguments.state_dir, 5s, "the agent died");
  return Child::end_as(*wait_status);
}

}  // namespace sublet::cli
