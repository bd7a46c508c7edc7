#include "cli/retries.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <csignal>
#include <cstdlib>

#include "base/log.h"
#include "cli/notices.h"

namespace sublet::cli {
namespace {

class Supervisor {
 public:
  Result<> start() {
    sigset_t taken;
    ::sigemptyset(&taken);
    for (const int number : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2}) {
      // One that is ignored, as under nohup, stays so.
      struct sigaction action{};
      ::sigaction(number, nullptr, &action);
      if (action.sa_handler != SIG_IGN || number == SIGCHLD) ::sigaddset(&taken, number);
    }
    std::ignore = std::signal(SIGCHLD, SIG_DFL);
    ::sigprocmask(SIG_BLOCK, &taken, &mask_before_);
    signals_ = Fd(::signalfd(-1, &taken, SFD_CLOEXEC | SFD_NONBLOCK));
    return signals_ ? Result<>() : fail_errno("listening for signals");
  }

  Result<> spawn(const std::function<Result<>()>& attempt) {
    child_ = ::fork();
    if (child_ != 0) return child_ > 0 ? Result<>() : fail_errno("starting a process");
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);  // The one signal that cannot be passed on.
    ::sigprocmask(SIG_SETMASK, &mask_before_, nullptr);
    log::write_lines(log::Level::error, attempt().error().message);
    std::exit(kRunFailed);
  }

  // Gives the child's status, once it has ended, and what else of an evicted workload was running.
  int await(NoticeListener& listener) {
    int status = 0;
    while (::waitpid(child_, &status, WNOHANG) == 0) {
      listener.catch_up(0s);
      pause(listener.descriptor(), 500ms);
    }
    child_ = 0;
    listener.ask_at_the_end();
    while (listener.is_ending() && !is_told_to_stop_) {
      pause(-1, 100ms);
      listener.ask_at_the_end();
    }
    pause(-1, 0s);
    return status;
  }

  [[nodiscard]] bool is_told_to_stop() const { return is_told_to_stop_; }

 private:
  void pause(int descriptor, Duration longest) {
    pollfd sources[] = {{signals_.get(), POLLIN}, {descriptor, POLLIN}};
    ::poll(sources, std::size(sources), static_cast<int>(longest / 1ms));
    for (signalfd_siginfo signal{}; ::read(signals_.get(), &signal, sizeof signal) > 0;) {
      const auto number = static_cast<int>(signal.ssi_signo);
      if (number == SIGCHLD) continue;
      is_told_to_stop_ = is_told_to_stop_ || (number != SIGUSR1 && number != SIGUSR2);
      // A terminal signals the child itself, but tells only the session's leader that it has hung up.
      const bool is_ours_alone = signal.ssi_code != SI_KERNEL || (number == SIGHUP && ::getsid(0) == ::getpid());
      if (child_ > 0 && is_ours_alone) ::kill(child_, number);
    }
  }

  sigset_t mask_before_{};
  Fd signals_;
  pid_t child_ = 0;
  bool is_told_to_stop_ = false;
};

[[noreturn]] void exit_as(int status) {
  if (WIFEXITED(status)) std::exit(WEXITSTATUS(status));
  const rlimit no_core{};
  ::setrlimit(RLIMIT_CORE, &no_core);
  sigset_t own;
  ::sigemptyset(&own);
  ::sigaddset(&own, WTERMSIG(status));
  std::ignore = std::signal(WTERMSIG(status), SIG_DFL);
  ::sigprocmask(SIG_UNBLOCK, &own, nullptr);
  std::ignore = std::raise(WTERMSIG(status));
  std::exit(128 + WTERMSIG(status));
}

}  // namespace

Result<std::string> new_workload_uid() {
  std::uint64_t random = 0;
  if (::getrandom(&random, sizeof random, 0) < 0) return fail_errno("choosing an identifier");
  return fmt::format("{:016x}", random);
}

Result<> run_with_retries(const std::string& state_dir, std::int64_t retries,
                          const std::function<Result<>(const std::string&, bool)>& attempt) {
  Supervisor supervisor;
  RETURN_IF_FAILED(supervisor.start());
  const off_t input_start = ::lseek(STDIN_FILENO, 0, SEEK_CUR);
  for (std::int64_t retry = 1;; ++retry) {
    ASSIGN_OR_RETURN(const std::string uid, new_workload_uid());
    RETURN_IF_FAILED(supervisor.spawn([&] { return attempt(uid, retry > 1); }));
    NoticeListener listener(state_dir, uid);
    const int status = supervisor.await(listener);
    listener.clean_up_if_alone();
    // A job that exits with 0 when it is told to stop has not finished for that.
    if (!listener.was_evicted() && (!listener.was_killed_for_others() || status == 0)) exit_as(status);
    if (retry > retries || supervisor.is_told_to_stop()) std::exit(kRunEvicted);
    log::warning("it was evicted; retry {} of {}", retry, retries);
    struct stat input{};
    if (::fstat(STDIN_FILENO, &input) == 0 && S_ISREG(input.st_mode)) ::lseek(STDIN_FILENO, input_start, SEEK_SET);
    if (S_ISFIFO(input.st_mode)) log::warning("what it has read from the pipe on its standard input is not read again");
  }
}

}  // namespace sublet::cli
