#pragma once

#include <optional>

#include "kernel/cgroup/cgroup.h"
#include "kernel/statistics.h"

namespace sublet::kernel {

// Running totals. An empty one is not offered by this kernel, or could not be read.
struct Counters {
  std::optional<Duration> cpu;
  std::optional<Duration> throttled;
  std::optional<Duration> cpu_wait;
  std::optional<Duration> memory_stall;
  std::optional<Duration> io_stall;
};

// Waiting costs more to read, and matters only for services. Without pressure files it takes a read for each thread.
enum class Waiting { no, if_cheap, yes };

Counters read_counters(const Cgroup& cgroup, Waiting waiting);

// From its pressure file.
std::optional<Duration> read_cpu_wait(const Cgroup& cgroup);
std::optional<Duration> read_throttled_time(const CgroupDir& cpu);

// Nothing for a group without the I/O controller.
std::optional<std::vector<DiskUse>> read_disk_use(const Cgroup& cgroup);

Result<MemoryUse> read_memory_use(const CgroupDir& dir);

// Cgroup v1 gives one figure for the kernel's own memory, with the inodes and dentries that it can drop. This guesses
// the rest from the number of tasks and `used`. It is zero on v2, whose statistics have it.
Bytes estimate_kernel_memory(const CgroupDir& dir, Bytes used);

// What it has only in swap, as far as its own limit would let that back in beside `used`.
Bytes read_swapped(const CgroupDir& dir, Bytes used);

// For a group with children. The kernel updates a group's statistics only when it thinks that they have changed, and
// an unread group beneath can hide the changes for two seconds. So they are checked here against the exact charge,
// which catches a fall, and `at_least`, which the caller sums from the groups beneath, catches a rise.
// `estimated` is the part of that sum which estimate_kernel_memory gave.
Result<MemoryUse> read_total_memory_use(const CgroupDir& dir, Bytes at_least, Bytes estimated);

struct OomCounts {
  std::int64_t processes = 0;  // A running total. On v1 it leaves out the groups beneath.
  bool has_hit_own_limit = false;
};

// Nothing once the group has gone.
std::optional<OomCounts> read_oom_kills(const CgroupDir& dir);

// How often a group beneath has run out of memory at its own limit, be it gone by now. Only v2 knows.
std::optional<std::int64_t> read_ooms_beneath(const CgroupDir& dir);

// Reads the statistics of the groups beneath, up to a few dozen, so that they hide nothing more.
void refresh_statistics_beneath(const CgroupDir& dir);

// The whole machine's figures, through descriptors kept open.
class Machine {
 public:
  static Result<Machine> open();

  [[nodiscard]] Result<MachineMemory> memory() const;
  [[nodiscard]] Result<MachineActivity> activity() const;
  [[nodiscard]] std::vector<DiskActivity> disks() const;
  // The most processes and threads that there can be at once.
  static std::optional<std::int64_t> most_tasks();
  // A running total of the processes that the kernel has killed for lack of memory.
  static std::optional<std::int64_t> oom_kills();
  static Millicores cpu_capacity();
  static std::string name();
  // The share of the last ten seconds in which some task waited for "cpu", "memory" or "io".
  static std::optional<BasisPoints> stall(std::string_view resource);
  // Changes when the machine reboots.
  static Result<std::string> boot_id();

 private:
  Fd meminfo_;
  Fd stat_;
  Fd diskstats_;
};

}  // namespace sublet::kernel
