#pragma once

#include <span>

#include "host/standalone_workload.h"

namespace sublet::agent {

// Finds out when the kernel has killed in a standalone workload.
class OomKills {
 public:
  struct Report {
    const Pod* pod;
    std::string what;
    bool is_for_others = false;  // It is known not to have been at its own limit.
  };

  // The kills since the last call. `parents` are our groups that hold workloads, and can be null.
  std::vector<Report> find_new(Workloads& workloads, std::span<const CgroupRef* const> parents);

 private:
  struct InParent {
    std::int64_t kills = 0;
    std::optional<std::int64_t> ooms_beneath = 0;
  };

  std::optional<std::int64_t> on_machine_;
  std::map<std::int64_t, InParent> in_parents_;  // By inode.
};

}  // namespace sublet::agent
