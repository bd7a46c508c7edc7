#include "agent/standalone.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <csignal>

#include "agent/home.h"
#include "agent/host_loop.h"
#include "agent/undo.h"
#include "agent/watchdog.h"
#include "base/file.h"
#include "base/log.h"

namespace sublet::agent {
namespace {

// The agent matters most when memory is shortest. None of this is needed, and an ordinary user may get none.
void harden() {
  const Fd score(::open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC));
  std::ignore = write_all(score.get(), "-999");
  ::mlockall(MCL_CURRENT | MCL_ONFAULT);
  if (rlimit files{}; ::getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    ::setrlimit(RLIMIT_NOFILE, &files);
  }
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
}

bool log_outcome(const Undone& undone) {
  for (const AuditEntry& action : undone.actions) log::info("{}", to_string(action));
  for (const Error& failure : undone.failures) log::error("{}", failure.message);
  return undone.failures.empty();
}

std::optional<Driver> driver_named(std::string_view name) {
  if (name == "auto") return std::nullopt;
  return name == to_string(Driver::systemd) ? Driver::systemd : Driver::cgroupfs;
}

Result<> serve(HostSetup setup, Books& books, EventLoop& loop, Watchdog& watchdog) {
  const auto mounts = kernel::probe_mounts();
  RETURN_IF_FAILED(mounts);
  const auto home = choose_home(books, *mounts, driver_named(setup.options.cgroup_driver));
  RETURN_IF_FAILED(home);
  setup.mounts = *mounts;
  setup.layout = {*home, setup.state.pool_name(), setup.options.memory_capacity.has_value()};
  if (!setup.options.dry_run) RETURN_IF_FAILED(make_pool(books, setup.layout));
  return run_host_loop(std::move(setup), books, loop, watchdog);
}

}  // namespace

Result<> run_standalone(const StandaloneOptions& options) {
  std::optional<PolicyFile> policy_file;
  if (options.policy_file) policy_file.emplace(*options.policy_file);
  const PolicyFile::Reading policy = policy_file ? policy_file->load() : Policy{};
  RETURN_IF_FAILED(policy);

  const auto state = StateDir::create(options.state_dir);
  RETURN_IF_FAILED(state);
  const auto lock = state->lock_agent();
  RETURN_IF_FAILED(lock);

  harden();
  // From here on a signal ends the loop, even one that has yet to start, and so is followed by the tidying below.
  EventLoop loop;
  const auto on_term = Subscription::signal(loop, SIGTERM, [&] { loop.stop(); });
  const auto on_interrupt = Subscription::signal(loop, SIGINT, [&] { loop.stop(); });
  const auto on_hang_up = Subscription::signal(loop, SIGHUP, [] {});  // The policy reloads by itself.
  Watchdog watchdog(state->path());
  RETURN_IF_FAILED(watchdog.ensure_running());
  auto books = Books::open(*state, 30s);
  RETURN_IF_FAILED(books);

  const log::InBackground logging;
  log_outcome(tidy(*books, "the last agent died"));
  Result<> served = serve({options, *state, std::move(policy_file), *policy}, *books, loop, watchdog);
  if (!log_outcome(tidy(*books, "the agent is stopping")) && served) {
    return fail("some changes could not be lifted; run `sublet restore`");
  }
  return served;
}

}  // namespace sublet::agent
