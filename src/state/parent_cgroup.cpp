#include "state/parent_cgroup.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"

namespace sublet::agent {
namespace {

using kernel::CgroupDir;
using kernel::Hierarchy;

constexpr std::string_view kControllers[] = {"cpu", "memory"};
constexpr std::string_view kOptionalControllers[] = {"io", "pids"};
constexpr std::string_view kHowToDelegate =
    "run as root, or in a delegated cgroup v2 subtree (a systemd unit with Delegate=yes)";

bool is_writable(const std::string& path) { return ::faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) == 0; }

bool lists(const CgroupDir& dir, const char* file, std::string_view controller) {
  return has_word(dir.read(file).value_or(""), ' ', controller);
}

Result<> check_controllers(const CgroupDir& home) {
  for (const std::string_view controller : kControllers) {
    if (home.version() == kernel::CgroupVersion::v1 || lists(home, "cgroup.controllers", controller)) continue;
    return fail("cgroup {} lacks the {} controller; have it delegated (Delegate=cpu memory in a systemd unit)",
                home.path(), controller);
  }
  return {};
}

std::vector<std::string> controllers_for(const CgroupDir& dir) {
  std::vector<std::string> wanted(std::begin(kControllers), std::end(kControllers));
  for (const std::string_view controller : kOptionalControllers) {
    if (lists(dir, "cgroup.controllers", controller)) wanted.emplace_back(controller);
  }
  return wanted;
}

Result<> switch_controllers(const CgroupDir& dir, char sign, std::string_view controllers) {
  std::string request;
  for (const std::string_view controller : split(controllers, ' ')) request += fmt::format("{}{} ", sign, controller);
  return request.empty() ? Result<>{} : dir.write("cgroup.subtree_control", trim(request));
}

// Goes round again for those forked meanwhile.
Result<> move_processes(const CgroupDir& from, const CgroupDir& to) {
  for (int pass = 0; pass < 8; ++pass) {
    for (const pid_t pid : from.own_processes()) {
      const Result<> moved = to.write("cgroup.procs", std::to_string(pid));
      if (!moved && moved.error().code != ESRCH) return moved;
    }
  }
  return {};
}

Result<> enable_controllers(Journal& journal, Home home, const CgroupDir& dir, std::string_view shelter_name) {
  std::string missing;
  for (const std::string& controller : controllers_for(dir)) {
    if (lists(dir, "cgroup.subtree_control", controller)) continue;
    missing += fmt::format("{} ", controller);
    if (has_word(home.controllers, ' ', controller)) continue;
    home.controllers += fmt::format("{}{}", home.controllers.empty() ? "" : " ", controller);
  }
  if (missing.empty()) return {};
  // Only the root, which alone has no cgroup.type, may hold both processes and children with controllers.
  if (dir.has("cgroup.type")) home.shelter = fmt::format("{}/{}", dir.path(), shelter_name);
  RETURN_IF_FAILED(journal.save(home));
  if (!home.shelter.empty()) {
    if (::mkdir(home.shelter.c_str(), 0755) != 0 && errno != EEXIST) return fail_errno("creating {}", home.shelter);
    const auto shelter = CgroupDir::open(home.shelter);
    RETURN_IF_FAILED(shelter);
    RETURN_IF_FAILED(move_processes(dir, **shelter));
  }
  return switch_controllers(dir, '+', missing);
}

bool has_other_children(const Home& home, const CgroupDir& dir) {
  return std::ranges::any_of(kernel::child_cgroups(dir.path()),
                             [&](const auto& child) { return child != home.shelter; });
}

Result<Home> systemd_home(Books& books, const kernel::CgroupMounts& mounts) {
  if (!kernel::machine_runs_systemd()) return fail("this machine does not run systemd");
  if (::geteuid() != 0 && mounts.version == kernel::CgroupVersion::v1) return fail("a user's systemd needs cgroup v2");
  const auto root = books.systemd.root_cgroup();
  RETURN_IF_FAILED(root);
  return Home{Driver::systemd, mounts.locate(*root)};
}

Result<Home> own_home(const kernel::CgroupMounts& mounts) {
  auto paths = kernel::cgroup_of_process(mounts, "self");
  RETURN_IF_FAILED(paths);
  if ((*paths)[Hierarchy::cpu].empty() || (*paths)[Hierarchy::memory].empty()) {
    return fail("this process's cgroup is outside those that are mounted here");
  }
  // The agent can do without these.
  for (const Hierarchy hierarchy : {Hierarchy::unified, Hierarchy::blkio, Hierarchy::pids}) {
    std::string& path = (*paths)[hierarchy];
    if (mounts.version == kernel::CgroupVersion::v1 && !is_writable(path)) path.clear();
  }
  return Home{Driver::cgroupfs, std::move(*paths)};
}

// Version 1 of the journal has no place for it in these two hierarchies.
Home completed(Home kept, Books& books, const kernel::CgroupMounts& mounts) {
  if (!kept.paths[Hierarchy::blkio].empty() || !kept.paths[Hierarchy::pids].empty()) return kept;
  const Home fresh = (kept.driver == Driver::systemd ? systemd_home(books, mounts) : own_home(mounts)).value_or(kept);
  for (const Hierarchy hierarchy : {Hierarchy::blkio, Hierarchy::pids}) {
    const bool is_v2 = mounts.version == kernel::CgroupVersion::v2;
    kept.paths[hierarchy] = is_v2 ? kept.paths[Hierarchy::memory] : fresh.paths[hierarchy];
  }
  return kept;
}

}  // namespace

Result<Home> choose_home(Books& books, const kernel::CgroupMounts& mounts, std::optional<Driver> wanted) {
  const auto kept = books.journal.home();
  RETURN_IF_FAILED(kept);
  if (*kept && is_directory((*kept)->paths[Hierarchy::memory])) {
    if (wanted && wanted != (*kept)->driver) {
      log::warning("keeping to the {} driver until `sublet restore` has removed all its groups",
                   to_string((*kept)->driver));
    }
    return completed(**kept, books, mounts);
  }
  if (wanted == Driver::cgroupfs) return own_home(mounts);
  auto home = systemd_home(books, mounts);
  if (home || wanted) return home;
  // Nested in our own unit, batch would not yield to other units, and would die with ours.
  if (::geteuid() == 0 && kernel::machine_runs_systemd()) {
    return fail("{}; --cgroup-driver cgroupfs does without systemd", home.error().message);
  }
  return own_home(mounts);
}

Result<> enter_home(Journal& journal, Home home, std::string_view shelter_name) {
  for (const std::string& path : home.paths.all) {
    if (!path.empty() && !is_writable(path)) {
      return fail("cannot make groups beneath cgroup {} ({}); {}", path, errno_error(errno).message, kHowToDelegate);
    }
  }
  const auto dir = CgroupDir::open(home.paths[Hierarchy::memory]);
  RETURN_IF_FAILED(dir);
  RETURN_IF_FAILED(check_controllers(**dir));

  const auto kept = journal.home();
  RETURN_IF_FAILED(kept);
  if (*kept && (*kept)->paths == home.paths) {
    home = **kept;
  } else {
    RETURN_IF_FAILED(journal.save(home));
  }
  if (home.driver == Driver::systemd || (*dir)->version() == kernel::CgroupVersion::v1) return {};
  return enable_controllers(journal, std::move(home), **dir, shelter_name);
}

Result<> hand_down_controllers(const CgroupDir& dir) {
  return switch_controllers(dir, '+', join(controllers_for(dir), " "));
}

Result<> leave_home(Journal& journal) {
  const auto kept = journal.home();
  RETURN_IF_FAILED(kept);
  if (!*kept) return {};
  const Home& home = **kept;
  const auto dir = CgroupDir::open(home.paths[Hierarchy::memory]);
  const auto shelter = CgroupDir::open(home.shelter);
  // Turning controllers off would wipe the limits of whoever else has groups here.
  if (dir && !home.controllers.empty() && !has_other_children(home, **dir)) {
    RETURN_IF_FAILED(switch_controllers(**dir, '-', home.controllers));
    if (shelter) RETURN_IF_FAILED(move_processes(**shelter, **dir));
  }
  if (shelter) {
    const Result<> removed = kernel::remove_cgroup(home.shelter);
    if (!removed) return removed.error().code == EBUSY ? Result<>{} : removed;
  }
  return journal.forget_home();
}

}  // namespace sublet::agent
