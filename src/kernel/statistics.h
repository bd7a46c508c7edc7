#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/time.h"
#include "base/units.h"
#include "kernel/cgroup/mounts.h"
#include "model/disks.h"

// Parsers for the kernel's statistics files.
namespace sublet::kernel {

// The number on the line that starts with `key` and a space.
std::optional<std::int64_t> find_counter(std::string_view text, std::string_view key);

struct MemoryUse {
  Bytes used;       // What only ending a process frees.
  Bytes cache;      // What the kernel can drop, or write back and drop.
  Bytes uncounted;  // Charged to the group and in neither. It jumps when the statistics are behind.
  Bytes hot;        // Of the cache, what has been read twice or is mapped, whichever is more. The two overlap.
  Bytes dirty;
  std::optional<std::int64_t> refaults;  // A running total of the pages that were lost and read again.
  Bytes shared;                          // Of what is used, tmpfs files and shared segments.
  Bytes active;                          // What the kubelet counts beyond `used`: cache that has been read twice.
};

Result<MemoryUse> parse_memory_stat(std::string_view text, CgroupVersion version);

struct MachineMemory {
  Bytes total;
  MemoryUse use;
  Bytes free;
};

Result<MachineMemory> parse_meminfo(std::string_view text);

// Running totals, of all CPUs together.
struct MachineActivity {
  Duration busy{};
  Duration interrupted{};  // By interrupts and by the hypervisor.
  std::optional<std::int64_t> forks;
};

Result<MachineActivity> parse_machine_stat(std::string_view text, std::int64_t ticks_per_second);

// Running totals, of a disk or a partition.
struct DiskActivity {
  DiskUse use;
  std::int64_t requests = 0;  // With flushes.
  std::int64_t waited_ms = 0;
};

std::vector<DiskActivity> parse_diskstats(std::string_view text);

// A group's running totals on each disk that it has used: from v2's io.stat, or from v1's two files.
std::vector<DiskUse> parse_io_stat(std::string_view text);
std::vector<DiskUse> parse_blkio_stat(std::string_view bytes, std::string_view operations);

// Time for which some task was stalled, from a pressure file.
Result<Duration> parse_stall_time(std::string_view text);

// A Duration holds 292 years, which 256 busy cores use up in 14 months. The total then starts again from nothing, which
// costs one sample. One that stood still would pass for an idle machine.
Duration running_total(std::int64_t count, Duration unit);

}  // namespace sublet::kernel
