#pragma once

#include "host/standalone_workload.h"
#include "model/settings/policy.h"
#include "state/pool.h"

namespace sublet::agent {

// Keeps the units and cgroups that a policy names among the workloads, as they start and stop.
class NamedWorkloads {
 public:
  // A unit's cgroup, which is empty while it is not running.
  struct UnitPlace {
    Result<std::string> cgroup;
    bool ours_to_set = true;  // False for a system unit seen by an ordinary user.
  };
  using UnitPlaces = std::map<std::string, UnitPlace>;

  NamedWorkloads(kernel::CgroupMounts mounts, const PoolLayout& layout);

  // The units that systemd must be asked about, then the asking, which blocks.
  [[nodiscard]] std::vector<std::string> units_to_find(const std::vector<HostWorkload>& named) const;
  static UnitPlaces find_units(StateStore& store, const std::vector<std::string>& units);
  void learn(UnitPlaces found);

  // True if one has come or gone.
  bool update(const std::vector<HostWorkload>& named, Workloads& workloads);
  [[nodiscard]] const std::vector<Skip>& skips() const { return skips_; }

 private:
  [[nodiscard]] Result<CgroupRef> open(const HostWorkload& named) const;
  [[nodiscard]] Result<> check(const HostWorkload& named, const CgroupRef& cgroup_ref,
                               const std::vector<const Workload*>& taken) const;

  kernel::CgroupMounts mounts_;
  kernel::CgroupPaths parent_cgroup_;
  std::vector<kernel::CgroupPaths> our_groups_;
  UnitPlaces units_;
  std::map<std::string, HostWorkload> known_;  // What each present workload was made from.
  std::vector<Skip> skips_;
};

}  // namespace sublet::agent
