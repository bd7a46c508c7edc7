#include "state/state_dir.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <filesystem>

#include "base/file.h"
#include "base/hash.h"
#include "base/log.h"
#include "base/text.h"

namespace sublet::agent {
namespace {

constexpr const char* kRootStateDir = "/var/lib/sublet";
constexpr const char* kAgentLock = "agent.lock";
constexpr const char* kJournalLock = "journal.lock";
constexpr Duration kLettingGo = 1s;  // For an agent that was killed a moment ago.

bool is_at(const Fd& file, const std::string& path) {
  struct stat held{};
  struct stat named{};
  return ::fstat(file.get(), &held) == 0 && ::lstat(path.c_str(), &named) == 0 && held.st_dev == named.st_dev &&
         held.st_ino == named.st_ino;
}

// A lock that needs no file, such as an abstract socket, could be taken by any user to keep the agent from starting.
bool is_open_in_another_sublet(const std::string& removed_file) {
  const auto entries_of = [](const std::string& folder) {
    return list_directory(folder).value_or(std::vector<DirectoryEntry>{});
  };
  const auto own_name = read_file("/proc/self/comm").value_or("");
  return std::ranges::any_of(entries_of("/proc"), [&](const DirectoryEntry& entry) {
    const std::string process = "/proc/" + entry.name;
    struct stat status{};
    if (parse_integer(entry.name).value_or(::getpid()) == ::getpid() || ::stat(process.c_str(), &status) != 0 ||
        status.st_uid != ::geteuid() || read_file(process + "/comm") != own_name) {
      return false;
    }
    return std::ranges::any_of(entries_of(process + "/fd"), [&](const DirectoryEntry& descriptor) {
      std::error_code unreadable;
      return std::filesystem::read_symlink(process + "/fd/" + descriptor.name, unreadable) ==
             removed_file + " (deleted)";
    });
  });
}

std::unexpected<Error> already_running(const std::string& path) {
  return fail("an agent is already running on state folder {}; stop it first", quote(path));
}

}  // namespace

std::string default_state_dir() {
  if (::geteuid() == 0) return kRootStateDir;
  if (const char* state = std::getenv("XDG_STATE_HOME"); state != nullptr && *state == '/') {
    return fmt::format("{}/sublet", state);
  }
  const char* parent_cgroup = std::getenv("HOME");
  return parent_cgroup != nullptr ? fmt::format("{}/.local/state/sublet", parent_cgroup) : kRootStateDir;
}

Result<StateDir> StateDir::visit(const std::string& path) {
  StateDir dir;
  char resolved[PATH_MAX];
  dir.descriptor_ = Fd(::open(path.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  if (!dir.descriptor_ || ::realpath(path.c_str(), resolved) == nullptr) {
    return fail_errno("state folder {}", quote(path));
  }
  dir.path_ = resolved;
  return dir;
}

Result<StateDir> StateDir::own(const std::string& path) {
  ASSIGN_OR_RETURN(auto dir, visit(path));
  struct stat status{};
  if (::fstat(dir.descriptor_.get(), &status) != 0) return fail_errno("state folder {}", quote(path));
  if (status.st_uid != ::geteuid()) {
    return fail("state folder {} belongs to user {}; run as that user, or choose another with --state-dir", quote(path),
                status.st_uid);
  }
  // Users' own groups are commonly given write access by their umask.
  if ((status.st_mode & S_IWOTH) != 0 || ((status.st_mode & S_IWGRP) != 0 && status.st_gid != ::getegid())) {
    return fail("other users can write to state folder {}; run chmod 700 on it, or choose another", quote(path));
  }
  return dir;
}

Result<StateDir> StateDir::create(const std::string& path) {
  for (std::size_t end = 0; end != std::string::npos;) {
    end = path.find('/', end + 1);
    if (::mkdir(path.substr(0, end).c_str(), 0700) != 0 && errno != EEXIST) {
      return fail_errno("creating state folder {}", quote(path));
    }
  }
  return own(path);
}

std::string StateDir::socket_path() const { return fmt::format("/proc/self/fd/{}/agent.sock", descriptor_.get()); }

std::string StateDir::pool_name() const {
  return path_ == kRootStateDir ? "sublet" : fmt::format("sublet_{:08x}", fnv1a(path_));
}

Result<Fd> StateDir::lock(const char* name, Duration patience) const {
  Fd file(::openat(descriptor_.get(), name, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600));
  if (!file) {
    const auto unopened = fail_errno("{}/{}", printable(path_), name);
    if (unopened.error().code == EROFS) file = Fd(::openat(descriptor_.get(), name, O_RDONLY | O_NOFOLLOW | O_CLOEXEC));
    if (!file) return unopened;
  }
  if (wait_until(patience, [&] { return ::flock(file.get(), LOCK_EX | LOCK_NB) == 0; })) return file;
  return std::unexpected(Error{fmt::format("{}/{} is locked by another process", printable(path_), name), EWOULDBLOCK});
}

Result<Fd> StateDir::lock_agent() const {
  RETURN_IF_FAILED(check_no_agent_lost(path_));
  auto held = lock(kAgentLock, kLettingGo);
  if (held || held.error().code != EWOULDBLOCK) return held;
  return already_running(path_);
}

Result<> StateDir::check_no_agent_lost(const std::string& path) {
  std::error_code unresolved;
  const std::string lock =
      std::filesystem::weakly_canonical(std::filesystem::absolute(path, unresolved), unresolved) / kAgentLock;
  if (wait_until(kLettingGo, [&] { return !is_open_in_another_sublet(lock); })) return {};
  return already_running(path);
}

Result<Fd> StateDir::lock_journal(Duration patience) const { return lock(kJournalLock, patience); }

Result<> StateDir::keep(Fd& agent_lock, Fd& journal_lock) const {
  for (const auto& [name, held] : {std::pair{kAgentLock, &agent_lock}, std::pair{kJournalLock, &journal_lock}}) {
    if (is_at(*held, fmt::format("{}/{}", path_, name))) continue;
    ASSIGN_OR_RETURN(const auto folder, create(path_));
    // Under the same number, which is part of the socket's path.
    if (::dup3(folder.descriptor_.get(), descriptor_.get(), O_CLOEXEC) < 0) return fail_errno("{}", printable(path_));
    ASSIGN_OR_RETURN(auto taken, lock(name, 0s));
    *held = std::move(taken);
    log::warning("{}/{} was removed, and has been made anew", printable(path_), name);
  }
  return {};
}

}  // namespace sublet::agent
