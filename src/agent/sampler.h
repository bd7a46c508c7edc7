#pragma once

#include "agent/pool.h"
#include "agent/workload.h"
#include "model/policy.h"

namespace sublet::agent {

// Measures a plain host and turns it into Snapshots.
class Sampler {
 public:
  Sampler(kernel::Machine machine, const kernel::CgroupMounts& mounts, PoolLayout layout,
          std::optional<Bytes> memory_limit, Workloads& workloads);

  // Opens the pool's groups if they have been made, or made anew. True when they have.
  bool find_pool();
  // Looks for a memory limit around the pool, as when we run in a container. One can be set at any time.
  void find_enclosure();
  // Null for any target that is not one of the pool's groups.
  [[nodiscard]] const Site* group(const Target& target) const;

  void sample_cpu(Instant now);
  // Cheap enough to call every few milliseconds.
  std::vector<MemoryBound> read_bounds(Instant now);
  Snapshot snapshot(const Policy& policy, Instant now);

 private:
  using UseOf = Usage (*)(const Workload&);

  std::vector<MemoryBound> bounds(UseOf use_of, Instant now);
  [[nodiscard]] MemorySum sum_in(const kernel::CgroupDir& dir, UseOf use_of) const;
  [[nodiscard]] Result<kernel::MemoryUse> total_use(const kernel::CgroupDir& dir, UseOf use_of) const;
  [[nodiscard]] Pod situate(const Workload& workload) const;

  MachineMeter meter_;
  Workloads& workloads_;
  std::string memory_mount_;
  PoolLayout layout_;
  std::optional<Bytes> memory_limit_;
  std::shared_ptr<kernel::CgroupDir> enclosure_;
  std::optional<Site> root_;
  std::optional<Site> batch_;
  std::optional<Site> services_;
  Node node_;
};

}  // namespace sublet::agent
