#include "cli/child.h"

#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

namespace sublet::cli {
namespace {

// Lets a signal that we normally only pass on have its default effect here.
void suffer(int number) {
  sigset_t one;
  sigemptyset(&one);
  sigaddset(&one, number);
  std::ignore = std::raise(number);
  ::sigprocmask(SIG_UNBLOCK, &one, nullptr);
  ::sigprocmask(SIG_BLOCK, &one, nullptr);
}

// The terminal signals its whole foreground group, so the child has had these already. A hang-up goes to the
// session's leader alone.
bool reached_the_child(const signalfd_siginfo& signal) {
  if (signal.ssi_code != SI_KERNEL || signal.ssi_signo == SIGALRM) return false;
  return ::getsid(0) != ::getpid() || (signal.ssi_signo != SIGHUP && signal.ssi_signo != SIGCONT);
}

}  // namespace

Result<Child> Child::start(const std::function<int()>& body) {
  sigset_t all;
  sigset_t inherited;
  sigfillset(&all);
  ::sigprocmask(SIG_BLOCK, &all, &inherited);
  const auto on_child = std::signal(SIGCHLD, SIG_DFL);  // Ignoring it would throw the exit status away.
  Child child;
  child.signals_ = Fd(::signalfd(-1, &all, SFD_NONBLOCK | SFD_CLOEXEC));
  const pid_t parent = ::getpid();
  child.pid_ = child.signals_ ? ::fork() : -1;
  if (child.pid_ < 0) return fail_errno("starting a process");
  if (child.pid_ > 0) return child;

  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (::getppid() != parent) ::_exit(1);
  std::ignore = std::signal(SIGCHLD, on_child);
  ::sigprocmask(SIG_SETMASK, &inherited, nullptr);
  ::_exit(body());
}

std::optional<int> Child::handle_signals() {
  for (signalfd_siginfo signal{}; ::read(signals_.get(), &signal, sizeof signal) > 0;) {
    const auto number = static_cast<int>(signal.ssi_signo);
    const auto sender = static_cast<pid_t>(signal.ssi_pid);
    // One from ourselves is a SIGPIPE from a closed stderr. One from the child went to its whole group.
    if (number == SIGCHLD || sender == ::getpid()) continue;
    if (sender != pid_ && !reached_the_child(signal)) ::kill(pid_, number);
    if (number == SIGTSTP || number == SIGTTIN || number == SIGTTOU) suffer(number);
  }
  int status = 0;
  return ::waitpid(pid_, &status, WNOHANG) == pid_ ? std::optional(status) : std::nullopt;
}

int Child::end_as(int wait_status) {
  if (WIFEXITED(wait_status)) return WEXITSTATUS(wait_status);
  const int number = WTERMSIG(wait_status);
  ::prctl(PR_SET_DUMPABLE, 0);  // Any core worth having is the child's.
  std::ignore = std::signal(number, SIG_DFL);
  suffer(number);
  return 128 + number;
}

}  // namespace sublet::cli
