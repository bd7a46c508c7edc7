#include "state/pool.h"

#include <sys/stat.h>

#include <algorithm>
#include <set>

#include "base/file.h"
#include "kernel/cgroup/processes.h"
#include "state/parent_cgroup.h"

namespace sublet::agent {
namespace {

using kernel::beneath;
using kernel::CgroupDir;
using kernel::CgroupVersion;
using kernel::Hierarchy;

constexpr Duration kSystemdPatience = 25s;

std::set<std::string> folders_of(const Group& group) {
  std::set<std::string> folders(group.paths.all.begin(), group.paths.all.end());
  folders.erase("");
  return folders;
}

CgroupVersion version_of(const Group& group) {
  return group.paths[Hierarchy::memory] == group.paths[Hierarchy::unified] ? CgroupVersion::v2 : CgroupVersion::v1;
}

Result<> make_folders(const Group& group) {
  for (const std::string& path : folders_of(group)) {
    if (::mkdir(path.c_str(), 0755) != 0 && errno != EEXIST) return fail_errno("creating cgroup {}", path);
  }
  return {};
}

Result<> make_parent(kernel::Systemd& systemd, const Group& group) {
  const std::string& path = group.paths[Hierarchy::memory];
  if (!group.unit.empty()) {
    const auto is_ready = [&] {
      return ::access((path + "/memory.stat").c_str(), F_OK) == 0 && is_directory(group.paths[Hierarchy::cpu]);
    };
    if (!is_ready()) RETURN_IF_FAILED(systemd.start_slice(group.unit, version_of(group)));
    if (!wait_until(kSystemdPatience, is_ready)) return fail("systemd did not start {} as {}", group.unit, path);
    return {};
  }
  RETURN_IF_FAILED(make_folders(group));
  if (version_of(group) == CgroupVersion::v1) return {};
  ASSIGN_OR_RETURN(const auto dir, CgroupDir::open(path));
  return hand_down_controllers(*dir);
}

Result<> attach(const Group& group, pid_t pid) {
  RETURN_IF_FAILED(make_folders(group));
  for (const std::string& path : folders_of(group)) {
    ASSIGN_OR_RETURN(const auto dir, CgroupDir::open(path));
    const Result<> moved = dir->write("cgroup.procs", std::to_string(pid));
    if (!moved && moved.error().code == EACCES) {
      return fail(
          "the agent may not move this process; start `sublet run` inside the agent's delegated cgroup subtree");
    }
    RETURN_IF_FAILED(moved);
  }
  return {};
}

bool holds(const Group& group, pid_t pid) {
  const auto dir = CgroupDir::open(group.paths[Hierarchy::memory]);
  return dir && std::ranges::binary_search((*dir)->processes(), pid);
}

// Outermost first.
std::vector<Group> parents_for(const PoolLayout& layout, PodClass pod_class) {
  std::vector<Group> parents{layout.root(), layout.parent_of(PodClass::batch)};
  if (pod_class != PodClass::batch) parents.push_back(layout.parent_of(pod_class));
  return parents;
}

Result<> record_parents(Journal& journal, const PoolLayout& layout, PodClass pod_class) {
  RETURN_IF_FAILED(enter_parent_cgroup(journal, layout.parent_cgroup, layout.name + "_home"));
  for (const Group& group : parents_for(layout, pod_class)) RETURN_IF_FAILED(journal.save(group));
  return {};
}

Result<> make_parents(kernel::Systemd& systemd, const PoolLayout& layout, PodClass pod_class) {
  for (const Group& group : parents_for(layout, pod_class)) RETURN_IF_FAILED(make_parent(systemd, group));
  return {};
}

Result<> record_launch(StateStore& store, const PoolLayout& layout, const Launch& launch) {
  const auto lock_journal = store.lock_journal();
  const auto record = [&]() -> Result<> {
    RETURN_IF_FAILED(record_parents(store.journal, layout, launch.pod_class));
    return store.journal.save(launch);
  };
  Result<> recorded = record();
  // Batch would run without its limits. A service needs none, and batch may be what filled the disk.
  if (recorded || launch.pod_class == PodClass::batch || !store.journal.fault()) return recorded;
  store.stand_in();
  return store.journal.insisting(record);
}

}  // namespace

Group PoolLayout::root() const {
  if (parent_cgroup.driver == Driver::cgroupfs) return {beneath(parent_cgroup.paths, name)};
  return {beneath(parent_cgroup.paths, name + ".slice"), name + ".slice"};
}

Group PoolLayout::parent_of(PodClass pod_class) const {
  const bool batch = pod_class == PodClass::batch;
  if (parent_cgroup.driver == Driver::systemd) {
    const bool pooled = batch || memory_is_limited;
    const std::string unit = fmt::format("{}{}{}.slice", name, pooled ? '-' : '_', batch ? "batch" : "services");
    return {beneath(pooled ? root().paths : parent_cgroup.paths, unit), unit};
  }
  const kernel::CgroupPaths inside = beneath(root().paths, batch ? "batch" : "services");
  Group group{beneath(parent_cgroup.paths, name + "_services")};
  for (const Hierarchy hierarchy : kernel::kHostHierarchies) {
    const bool holds_memory = parent_cgroup.paths[hierarchy] == parent_cgroup.paths[Hierarchy::memory];
    if (batch || (memory_is_limited && holds_memory)) group.paths[hierarchy] = inside[hierarchy];
  }
  return group;
}

// The suffix keeps a name from clashing with a cgroup's own files, or with a namesake that is still being removed.
Group PoolLayout::group_of(const Launch& launch) const {
  const std::string leaf = fmt::format("{}-{}", launch.name, launch.uid.substr(0, 8));
  const kernel::CgroupPaths parent = parent_of(launch.pod_class).paths;
  if (parent_cgroup.driver == Driver::cgroupfs) return {beneath(parent, leaf)};
  const std::string unit = fmt::format("sublet-{}.scope", leaf);
  return {beneath(parent, unit), unit};
}

Result<> make_pool(StateStore& store, const PoolLayout& layout) {
  RETURN_IF_FAILED(record_parents(store.journal, layout, PodClass::batch));
  return make_parents(store.systemd, layout, PodClass::batch);
}

Result<> place(StateStore& store, const PoolLayout& layout, const Launch& launch, pid_t pid, const Fd& process) {
  const Group parent = layout.parent_of(launch.pod_class);
  RETURN_IF_FAILED(record_launch(store, layout, launch));
  RETURN_IF_FAILED(make_parents(store.systemd, layout, launch.pod_class));
  if (kernel::has_exited(process)) return fail("the process has gone");  // Its number may be another's by now.
  const Group& group = launch.group;
  if (group.unit.empty()) return attach(group, pid);

  if (!holds(group, pid)) RETURN_IF_FAILED(store.systemd.start_scope(group.unit, parent.unit, pid, version_of(group)));
  wait_until(kSystemdPatience, [&] { return holds(group, pid) || kernel::has_exited(process); });
  if (!holds(group, pid)) return fail("systemd did not move the process into {}", group.unit);
  return {};
}

std::vector<Launch> find_strays(const PoolLayout& layout, const std::vector<Launch>& known) {
  std::vector<Launch> strays;
  for (const PodClass pod_class : {PodClass::service, PodClass::batch}) {
    for (const std::string& path : kernel::child_cgroups(layout.parent_of(pod_class).paths[Hierarchy::memory])) {
      const auto is_there = [&](const Launch& launch) { return launch.group.paths[Hierarchy::memory] == path; };
      std::string_view leaf = std::string_view(path).substr(path.rfind('/') + 1);
      if (layout.parent_cgroup.driver == Driver::systemd) {
        leaf = leaf.substr(leaf.find('-') + 1);
        leaf = leaf.substr(0, leaf.rfind('.'));
      }
      const std::size_t dash = leaf.rfind('-');
      Launch launch{std::string(leaf.substr(dash + 1)), std::string(leaf.substr(0, dash)), pod_class};
      launch.group = layout.group_of(launch);
      if (is_workload_name(launch.name) && is_there(launch) && std::ranges::none_of(known, is_there)) {
        strays.push_back(std::move(launch));
      }
    }
  }
  return strays;
}

bool exists(const Group& group) { return std::ranges::any_of(folders_of(group), is_directory); }

Result<bool> remove_if_empty(kernel::Systemd& systemd, const Group& group) {
  bool in_use = false;
  for (const std::string& path : folders_of(group)) {
    const auto dir = CgroupDir::open(path);
    if (!dir && dir.error().code == ENOENT) continue;
    RETURN_IF_FAILED(dir);
    if ((*dir)->is_populated()) {
      in_use = true;
    } else if (group.unit.empty()) {
      // The last process can stay for a moment after it has left the list.
      Result<> removed;
      wait_until(200ms, [&] { return (removed = kernel::remove_cgroup(path)) || removed.error().code != EBUSY; });
      if (!removed && removed.error().code != EBUSY) return std::unexpected(removed.error());
    }
  }
  if (!group.unit.empty() && !in_use && exists(group)) {
    RETURN_IF_FAILED(systemd.stop(group.unit));
    if (!wait_until(kSystemdPatience, [&] { return !exists(group); }))
      return fail("systemd did not stop {}", group.unit);
  }
  return !exists(group);
}

}  // namespace sublet::agent
