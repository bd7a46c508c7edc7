#pragma once

#include "state/state_store.h"

namespace sublet::agent {

// Where our groups go. With NAME for the pool's name, beneath the parent cgroup:
//
//   NAME/batch/WORKLOAD       NAME.slice/NAME-batch.slice/sublet-WORKLOAD.scope
//   NAME_services/WORKLOAD    NAME_services.slice/sublet-WORKLOAD.scope
//
// Services stay out of the pool so that all of it can be idle. Under a memory limit they have to be in it, as
// NAME/services, though on v1 only in the memory hierarchy.
struct PoolLayout {
  ParentCgroup parent_cgroup;
  std::string name;
  bool memory_is_limited = false;

  [[nodiscard]] Group root() const;
  [[nodiscard]] Group parent_of(PodClass pod_class) const;
  [[nodiscard]] Group group_of(const Launch& launch) const;
};

// These journal a group before they make it, and can be repeated. A service is placed even if the journal cannot be
// written, and is recorded once it can.
Result<> make_pool(StateStore& store, const PoolLayout& layout);
Result<> place(StateStore& store, const PoolLayout& layout, const Launch& launch, pid_t pid, const Fd& process);

// The workloads in the pool that are not among `known`, as far as their cgroups' names tell.
std::vector<Launch> find_strays(const PoolLayout& layout, const std::vector<Launch>& known);

bool exists(const Group& group);

// True once the group is gone.
Result<bool> remove_if_empty(kernel::Systemd& systemd, const Group& group);

}  // namespace sublet::agent
