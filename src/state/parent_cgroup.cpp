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

Result<> check_controllers(const CgroupDir& parent_cgroup) {
  for (const std::string_view controller : kControllers) {
    if (parent_cgroup.version() == kernel::CgroupVersion::v1 || lists(parent_cgroup, "cgroup.controllers", controller))
      continue;
    return fail("cgroup {} lacks the {} controller; have it delegated (Delegate=cpu memory in a systemd unit)",
                parent_cgroup.path(), controller);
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

Result<> enable_controllers(Journal& journal, ParentCgroup parent_cgroup, const CgroupDir& dir,
                            std::string_view leaf_cgroup_name) {
  std::string missing;
  for (const std::string& controller : controllers_for(dir)) {
    if (lists(dir, "cgroup.subtree_control", controller)) continue;
    missing += fmt::format("{} ", controller);
    if (has_word(parent_cgroup.controllers, ' ', controller)) continue;
    parent_cgroup.controllers += fmt::format("{}{}", parent_cgroup.controllers.empty() ? "" : " ", controller);
  }
  if (missing.empty()) return {};
  // Only the root, which alone has no cgroup.type, may hold both processes and children with controllers.
  if (dir.has("cgroup.type")) parent_cgroup.leaf_cgroup = fmt::format("{}/{}", dir.path(), leaf_cgroup_name);
  RETURN_IF_FAILED(journal.save(parent_cgroup));
  if (!parent_cgroup.leaf_cgroup.empty()) {
    if (::mkdir(parent_cgroup.leaf_cgroup.c_str(), 0755) != 0 && errno != EEXIST)
      return fail_errno("creating {}", parent_cgroup.leaf_cgroup);
    ASSIGN_OR_RETURN(const auto leaf_cgroup, CgroupDir::open(parent_cgroup.leaf_cgroup));
    RETURN_IF_FAILED(move_processes(dir, *leaf_cgroup));
  }
  return switch_controllers(dir, '+', missing);
}

bool has_other_children(const ParentCgroup& parent_cgroup, const CgroupDir& dir) {
  return std::ranges::any_of(kernel::child_cgroups(dir.path()),
                             [&](const auto& child) { return child != parent_cgroup.leaf_cgroup; });
}

Result<ParentCgroup> parent_cgroup_under_systemd(StateStore& store, const kernel::CgroupMounts& mounts) {
  if (!kernel::machine_runs_systemd()) return fail("this machine does not run systemd");
  if (::geteuid() != 0 && mounts.version == kernel::CgroupVersion::v1) return fail("a user's systemd needs cgroup v2");
  ASSIGN_OR_RETURN(const auto root, store.systemd.root_cgroup());
  return ParentCgroup{Driver::systemd, mounts.locate(root)};
}

Result<ParentCgroup> own_cgroup_as_parent(const kernel::CgroupMounts& mounts) {
  ASSIGN_OR_RETURN(auto paths, kernel::cgroup_of_process(mounts, "self"));
  if (paths[Hierarchy::cpu].empty() || paths[Hierarchy::memory].empty()) {
    return fail("this process's cgroup is outside those that are mounted here");
  }
  // The agent can do without these.
  for (const Hierarchy hierarchy : {Hierarchy::unified, Hierarchy::blkio, Hierarchy::pids}) {
    std::string& path = paths[hierarchy];
    if (mounts.version == kernel::CgroupVersion::v1 && !is_writable(path)) path.clear();
  }
  return ParentCgroup{Driver::cgroupfs, std::move(paths)};
}

// Version 1 of the journal has no place for it in these two hierarchies.
ParentCgroup completed(ParentCgroup kept, StateStore& store, const kernel::CgroupMounts& mounts) {
  if (!kept.paths[Hierarchy::blkio].empty() || !kept.paths[Hierarchy::pids].empty()) return kept;
  const ParentCgroup fresh =
      (kept.driver == Driver::systemd ? parent_cgroup_under_systemd(store, mounts) : own_cgroup_as_parent(mounts))
          .value_or(kept);
  for (const Hierarchy hierarchy : {Hierarchy::blkio, Hierarchy::pids}) {
    const bool is_v2 = mounts.version == kernel::CgroupVersion::v2;
    kept.paths[hierarchy] = is_v2 ? kept.paths[Hierarchy::memory] : fresh.paths[hierarchy];
  }
  return kept;
}

}  // namespace

Result<ParentCgroup> choose_parent_cgroup(StateStore& store, const kernel::CgroupMounts& mounts,
                                          std::optional<Driver> wanted) {
  ASSIGN_OR_RETURN(const auto kept, store.journal.parent_cgroup());
  if (kept && is_directory(kept->paths[Hierarchy::memory])) {
    if (wanted && wanted != kept->driver) {
      log::warning("keeping to the {} driver until `sublet restore` has removed all its groups",
                   to_string(kept->driver));
    }
    return completed(*kept, store, mounts);
  }
  if (wanted == Driver::cgroupfs) return own_cgroup_as_parent(mounts);
  auto parent_cgroup = parent_cgroup_under_systemd(store, mounts);
  if (parent_cgroup || wanted) return parent_cgroup;
  // Nested in our own unit, batch would not yield to other units, and would die with ours.
  if (::geteuid() == 0 && kernel::machine_runs_systemd()) {
    return fail("{}; --cgroup-driver cgroupfs does without systemd", parent_cgroup.error().message);
  }
  return own_cgroup_as_parent(mounts);
}

Result<> enter_parent_cgroup(Journal& journal, ParentCgroup parent_cgroup, std::string_view leaf_cgroup_name) {
  for (const std::string& path : parent_cgroup.paths.all) {
    if (!path.empty() && !is_writable(path)) {
      return fail("cannot make groups beneath cgroup {} ({}); {}", path, errno_error(errno).message, kHowToDelegate);
    }
  }
  ASSIGN_OR_RETURN(const auto dir, CgroupDir::open(parent_cgroup.paths[Hierarchy::memory]));
  RETURN_IF_FAILED(check_controllers(*dir));

  ASSIGN_OR_RETURN(const auto kept, journal.parent_cgroup());
  if (kept && kept->paths == parent_cgroup.paths) {
    parent_cgroup = *kept;
  } else {
    RETURN_IF_FAILED(journal.save(parent_cgroup));
  }
  if (parent_cgroup.driver == Driver::systemd || dir->version() == kernel::CgroupVersion::v1) return {};
  return enable_controllers(journal, std::move(parent_cgroup), *dir, leaf_cgroup_name);
}

Result<> hand_down_controllers(const CgroupDir& dir) {
  return switch_controllers(dir, '+', join(controllers_for(dir), " "));
}

Result<> leave_parent_cgroup(Journal& journal) {
  ASSIGN_OR_RETURN(const auto kept, journal.parent_cgroup());
  if (!kept) return {};
  const ParentCgroup& parent_cgroup = *kept;
  const auto dir = CgroupDir::open(parent_cgroup.paths[Hierarchy::memory]);
  const auto leaf_cgroup = CgroupDir::open(parent_cgroup.leaf_cgroup);
  // Turning controllers off would wipe the limits of whoever else has groups here.
  if (dir && !parent_cgroup.controllers.empty() && !has_other_children(parent_cgroup, **dir)) {
    RETURN_IF_FAILED(switch_controllers(**dir, '-', parent_cgroup.controllers));
    if (leaf_cgroup) RETURN_IF_FAILED(move_processes(**leaf_cgroup, **dir));
  }
  if (leaf_cgroup) {
    const Result<> removed = kernel::remove_cgroup(parent_cgroup.leaf_cgroup);
    if (!removed) return removed.error().code == EBUSY ? Result<>{} : removed;
  }
  return journal.forget_parent_cgroup();
}

}  // namespace sublet::agent
