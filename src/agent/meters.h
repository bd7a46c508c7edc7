#pragma once

#include <map>

#include "kernel/counters.h"
#include "model/snapshot.h"

// These turn the kernel's running totals into rates.
namespace sublet::agent {

class GroupMeter {
 public:
  // False until a sample would span enough time to mean something.
  [[nodiscard]] bool is_due(Instant now) const;
  // Sets the CPU and stall figures in `usage`, over the time since the last call.
  void record(const kernel::Counters& counters, Instant now, Usage& usage);
  // To be called with each of those. A group's own figures are read only if `are_wanted`, and otherwise count as none.
  void record_disks(const kernel::Cgroup& cgroup, bool are_wanted, Usage& usage);
  // Sets the memory figures. Refaults are over the time between two calls of record().
  Result<kernel::MemoryUse> record_memory(const kernel::CgroupDir* dir, Instant now, Usage& usage);

 private:
  kernel::Counters counters_;
  Instant counted_at_;
  Duration window_{};
  std::vector<DiskUse> disks_;
  std::optional<std::int64_t> refaults_;
  Instant refaults_at_;
  Bytes estimated_at_use_;
};

class MachineMeter {
 public:
  // `io_root` is the top of the hierarchy that has the I/O controller.
  MachineMeter(kernel::Machine machine, std::string io_root)
      : machine_(std::move(machine)), io_root_(std::move(io_root)) {}

  // Sets the node's capacities, and what its CPUs and disks have done since the last call.
  void sample(Instant now, Node& node);
  [[nodiscard]] Instant cpu_sampled_at() const { return cpu_sampled_at_; }

  MemoryBound machine_bound(Instant now);
  // Each scope's growth is followed from call to call, until it is forgotten.
  MemoryBound bound(MemoryScope scope, Bytes capacity, const Result<kernel::MemoryUse>& use, Instant now);
  void forget(MemoryScope scope) { growth_.erase(scope); }

 private:
  // The rate at which an amount grows, over the last 100 to 200 ms or since the last reading.
  class Growth {
   public:
    Bytes per_second(Bytes amount, Instant now);

   private:
    std::optional<std::pair<Instant, Bytes>> older_;
    std::optional<std::pair<Instant, Bytes>> newer_;
  };

  void sample_disks(Instant now, Node& node);

  kernel::Machine machine_;
  std::string io_root_;
  std::optional<kernel::MachineActivity> activity_;
  std::vector<kernel::DiskActivity> disks_;
  Instant disks_listed_at_;
  Instant cpu_sampled_at_;
  Bytes memory_capacity_;
  std::map<MemoryScope, Growth> growth_;
};

// Of the pods in one cgroup.
struct MemorySum {
  Bytes used;
  Bytes estimated;
  Bytes shared;

  void add(const Usage& usage);
};

// The shared memory of a group that none of its pods holds.
Bytes left_behind(const kernel::MemoryUse& of_group, const MemorySum& of_pods);

// Only then is it worth reading who uses them.
bool has_a_busy_disk(const Node& node);

}  // namespace sublet::agent
