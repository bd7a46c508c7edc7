#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>

#include "base/text.h"
#include "kube/auth/credentials.h"
#include "kube/encoding.h"
#include "syntax/json.h"
#include "syntax/printer.h"

namespace sublet::kube {
namespace {

constexpr Duration kPluginPatience = 1min;
constexpr Bytes kLargestOutput = 1_MiB;

std::string exec_info(const Config& config, const std::string& authority) {
  Tree spec = Tree::map({{"interactive", false}});
  if (config.exec->wants_cluster) {
    Tree cluster = Tree::map({{"server", config.server.url()}, {"config", config.exec->cluster_extension}});
    if (!config.tls_server_name.empty()) cluster.add("tls-server-name", config.tls_server_name);
    if (config.insecure) cluster.add("insecure-skip-tls-verify", true);
    if (!authority.empty()) cluster.add("certificate-authority-data", to_base64(authority));
    if (!config.proxy_url.empty()) cluster.add("proxy-url", config.proxy_url);
    spec.add("cluster", std::move(cluster));
  }
  const Tree info = Tree::map({{"apiVersion", config.exec->api_version}, {"kind", "ExecCredential"}, {"spec", spec}});
  return std::string(trim(to_json_line(info)));
}

std::vector<std::string> with_inherited(std::vector<std::string> own) {
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view pair = *entry;
    const std::string_view name = pair.substr(0, pair.find('=') + 1);
    if (std::ranges::none_of(own, [&](const std::string& set) { return set.starts_with(name); }))
      own.emplace_back(pair);
  }
  return own;
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

// In a process group of its own, so that its children can be ended with it. It shares our stderr, as kubectl's does.
Result<pid_t> spawn(std::vector<std::string> command, std::vector<std::string> environment, int output) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigaddset(&signals, SIGPIPE);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);
  pid_t child = 0;
  const int code = ::posix_spawnp(&child, command.front().c_str(), &files, &attributes, pointers_to(command).data(),
                                  pointers_to(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (code != 0) return std::unexpected(errno_error(code));
  return child;
}

// Ends with the child and not with the pipe, which a daemon that it started may hold open.
Result<std::string> collect(pid_t child, int pipe, int stopping) {
  constexpr int kPollMilliseconds = 20;
  std::string output;
  for (const Instant give_up = Clock::now() + kPluginPatience; Clock::now() < give_up;) {
    pollfd watched[] = {{.fd = stopping, .events = POLLIN}, {.fd = pipe, .events = POLLIN}};
    ::poll(watched, 2, kPollMilliseconds);
    if (watched[0].revents != 0) return fail("stopped");
    siginfo_t ended{};
    ::waitid(P_PID, static_cast<id_t>(child), &ended, WEXITED | WNOHANG | WNOWAIT);
    char buffer[4096];
    for (ssize_t count = 0; (count = ::read(pipe, buffer, sizeof buffer)) > 0;) {
      output.append(buffer, static_cast<std::size_t>(count));
      if (std::ssize(output) > kLargestOutput.count) return fail("printed more than {}", kLargestOutput);
    }
    if (ended.si_pid == child) return output;
  }
  return fail("did not end within {}", sublet::to_string(kPluginPatience));
}

Result<std::string> run(const ExecPlugin& plugin, const std::string& info, int stopping) {
  int ends[2];
  if (::pipe2(ends, O_CLOEXEC) != 0) return fail_errno("making a pipe");
  const Fd reading(ends[0]);
  const Fd writing(ends[1]);
  ::fcntl(reading.get(), F_SETFL, O_NONBLOCK);
  std::vector<std::string> environment = plugin.environment;
  environment.push_back("KUBERNETES_EXEC_INFO=" + info);
  const auto child = spawn(plugin.command, with_inherited(std::move(environment)), writing.get());
  if (!child && !plugin.install_hint.empty()) return fail("{}; {}", child.error().message, trim(plugin.install_hint));
  RETURN_IF_FAILED(child);

  auto output = collect(*child, reading.get(), stopping);
  if (!output) ::kill(-*child, SIGKILL);
  int status = 0;
  ::waitpid(*child, &status, 0);
  if (!output || status == 0) return output;
  if (WIFEXITED(status)) return fail("exited with status {}", WEXITSTATUS(status));
  return fail("ended by signal {}", WTERMSIG(status));
}

// No error repeats the output.
Result<Lease> read_lease(std::string_view output, std::string_view api_version) {
  const auto answer = parse_json(output);
  if (!answer || (*answer)["kind"].text != "ExecCredential" || (*answer)["apiVersion"].text != api_version) {
    return fail("printed no ExecCredential of {} as JSON", api_version);
  }
  const Tree& status = (*answer)["status"];
  Lease lease{{.certificate = status["clientCertificateData"].text,
               .key = status["clientKeyData"].text,
               .token = std::string(trim(status["token"].text))}};
  const Credentials& given = lease.credentials;
  if (given.certificate.empty() != given.key.empty()) return fail("gave only one of a certificate and its key");
  if (given.token.empty() && given.key.empty()) return fail("gave neither a token nor a certificate");
  if (printable(given.token) != given.token) return fail("gave a token that is not one line of text");
  if (const Tree& stamp = status["expirationTimestamp"]; !stamp.is_null()) {
    const auto expiry = parse_rfc3339(stamp.text);
    if (!expiry) return fail("gave an expirationTimestamp that is not an RFC 3339 time");
    constexpr std::int64_t kYear = 365 * 24h / 1s;
    lease.expiry = Clock::now() + 1s * std::clamp<std::int64_t>(*expiry - unix_milliseconds() / 1000, 0, kYear);
  }
  return lease;
}

}  // namespace

Result<Lease> run_exec_plugin(const Config& config, const std::string& authority, int stopping) {
  const ExecPlugin& plugin = *config.exec;
  const auto output = run(plugin, exec_info(config, authority), stopping);
  Result<Lease> lease = output ? read_lease(*output, plugin.api_version) : std::unexpected(output.error());
  if (!lease) return std::unexpected(lease.error().during("exec plugin {}", printable(plugin.command.front())));
  return lease;
}

}  // namespace sublet::kube
