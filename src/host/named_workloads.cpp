#include "host/named_workloads.h"

#include <algorithm>

#include "base/file.h"

namespace sublet::agent {
namespace {

using kernel::CgroupPaths;

bool contains(const CgroupPaths& outer, const CgroupPaths& inner) {
  return std::ranges::any_of(kernel::kHierarchies, [&](auto in) { return is_within(inner[in], outer[in]); });
}

bool overlap(const CgroupPaths& a, const CgroupPaths& b) { return contains(a, b) || contains(b, a); }

PodName name_of(const HostWorkload& named) { return {std::string(kNamedNamespace), named.name}; }

bool same_groups(const CgroupRef& a, const CgroupRef& b) {
  return a.cgroup.paths() == b.cgroup.paths() && a.cgroup.membership()->inode() == b.cgroup.membership()->inode();
}

}  // namespace

NamedWorkloads::NamedWorkloads(kernel::CgroupMounts mounts, const PoolLayout& layout)
    : mounts_(std::move(mounts)),
      parent_cgroup_(layout.parent_cgroup.paths),
      our_groups_{layout.root().paths, layout.parent_of(PodClass::service).paths} {}

std::vector<std::string> NamedWorkloads::units_to_find(const std::vector<HostWorkload>& named) const {
  std::vector<std::string> units;
  for (const HostWorkload& each : named) {
    if (!each.unit.empty() && !open(each)) units.push_back(each.unit);
  }
  return units;
}

NamedWorkloads::UnitPlaces NamedWorkloads::find_units(StateStore& store, const std::vector<std::string>& units) {
  UnitPlaces found;
  kernel::Systemd machine(kernel::Manager::system);
  for (const std::string& unit : units) {
    UnitPlace& place = found[unit];
    place.cgroup =
        kernel::machine_runs_systemd() ? store.systemd.cgroup_of(unit) : fail("this machine does not run systemd");
    if (kernel::machine_runs_systemd() && ::geteuid() != 0 && place.cgroup.value_or("").empty()) {
      place = {machine.cgroup_of(unit), false};
    }
  }
  return found;
}

void NamedWorkloads::learn(UnitPlaces found) {
  found.merge(units_);
  units_ = std::move(found);
}

Result<CgroupRef> NamedWorkloads::open(const HostWorkload& named) const {
  if (named.unit.empty()) {
    const auto cgroup = kernel::Cgroup::open(
        named.cgroup.starts_with('/') ? mounts_.locate(named.cgroup) : kernel::beneath(parent_cgroup_, named.cgroup),
        kernel::kHostHierarchies);
    if (!cgroup) return std::unexpected(cgroup.error().during("its cgroup is not there"));
    return CgroupRef{*cgroup};
  }
  const auto place = units_.find(named.unit);
  if (place == units_.end()) return fail("systemd has not said where {} is", named.unit);
  RETURN_IF_FAILED(place->second.cgroup);
  const auto cgroup = kernel::Cgroup::open(mounts_.locate(*place->second.cgroup), kernel::kHostHierarchies);
  if (!cgroup) return fail("{} is not running", named.unit);
  return CgroupRef{*cgroup, place->second.ours_to_set ? named.unit : ""};
}

Result<> NamedWorkloads::check(const HostWorkload& named, const CgroupRef& cgroup_ref,
                               const std::vector<const Workload*>& taken) const {
  const CgroupPaths paths = cgroup_ref.cgroup.paths();
  if (std::ranges::any_of(our_groups_, [&](const CgroupPaths& ours) { return overlap(paths, ours); })) {
    return fail("left alone, since it overlaps sublet's own cgroups");
  }
  for (const Workload* other : taken) {
    if (overlap(paths, other->cgroup_ref()->cgroup.paths())) {
      return fail("left alone, since it overlaps {}", to_string(other->pod().name));
    }
  }
  if (named.pod_class != PodClass::batch) return {};
  for (const auto& [pid, who] : {std::pair{"self", "the agent"}, std::pair{"1", "process 1"}}) {
    if (contains(paths, kernel::cgroup_of_process(mounts_, pid).value_or(CgroupPaths{}))) {
      return fail("left alone, since it contains {} and batch can be killed", who);
    }
  }
  return {};
}

bool NamedWorkloads::update(const std::vector<HostWorkload>& named, Workloads& workloads) {
  // Services go first: where two overlap, it is batch that is left alone.
  std::vector<HostWorkload> ordered = named;
  std::ranges::stable_sort(ordered, {}, &HostWorkload::pod_class);
  skips_.clear();
  std::map<std::string, HostWorkload> present;
  std::vector<const Workload*> taken;
  for (const HostWorkload& each : ordered) {
    const PodName name = name_of(each);
    const auto cgroup_ref = open(each);
    if (const auto usable = cgroup_ref ? check(each, *cgroup_ref, taken) : std::unexpected(cgroup_ref.error());
        !usable) {
      skips_.push_back({{Target::Kind::pod, name}, std::nullopt, usable.error().message});
      continue;
    }
    const Workload* workload = find_standalone(workloads, name);
    if (workload == nullptr || known_[each.name] != each || !same_groups(*workload->cgroup_ref(), *cgroup_ref)) {
      const std::string uid = fmt::format("{}-{}", each.name, cgroup_ref->cgroup.membership()->inode());
      workload = &workloads.add(to_string(name),
                                std::make_unique<StandaloneWorkload>(Pod{name, uid, each.pod_class, each.priority},
                                                                     each.resources, *cgroup_ref));
    }
    present.emplace(each.name, each);
    taken.push_back(workload);
  }
  for (const auto& [name, each] : known_) {
    if (!present.contains(name)) workloads.remove(to_string(name_of(each)));
  }
  const bool has_changed = std::exchange(known_, present) != present;
  std::erase_if(units_,
                [&](const auto& unit) { return std::ranges::count(named, unit.first, &HostWorkload::unit) == 0; });
  return has_changed;
}

}  // namespace sublet::agent
