#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "model/disks.h"

// The settings that sublet can change, and what is known of each.
namespace sublet {

// What a cgroup is wanted for. On v2 all are one tree. A hybrid host has the controllers on v1, and `unified` beside
// them for pressure figures.
enum class Hierarchy { cpu, cpuacct, memory, unified, cpuset, blkio, pids };

std::string_view to_string(Hierarchy hierarchy);

// Settings of the whole kernel are kept in these as a cgroup's are in its folder.
inline constexpr const char* kVmSettings = "/proc/sys/vm";
inline constexpr const char* kReaperSettings = "/sys/kernel/mm/memcg_reaper";

struct Knob {
  enum Kind {
    cpu_priority,  // Idle or Shares: to the kernel, each replaces the other.
    cpu_burst,     // Millicores.
    cpu_limit,     // Millicores, Raised or Unlimited.
    memory_min,    // Bytes, as are the next three.
    memory_low,
    memory_high,
    memory_limit,
    swap_limit,    // NoSwap.
    cpuset,        // Confinement or Pinning.
    oom_group,     // Number.
    memory_nodes,  // Pinning.
    // All the rest are Numbers.
    io_cost_weight,
    io_bfq_weight,
    io_read_bytes,
    io_write_bytes,
    io_read_operations,
    io_write_operations,
    min_free_kbytes,
    watermark_scale_factor,
    memcg_reaper,
    process_limit,
  };

  constexpr Knob(Kind of_kind = cpu_priority, Device of_device = {}) : kind(of_kind), device(of_device) {}
  // For sorted containers. The order has no meaning.
  friend auto operator<=>(Knob, Knob) = default;

  Kind kind;
  Device device;  // For block I/O.
};

// Which of two values is the stronger.
enum class Direction {
  limit,       // The lesser. One that the group's owner has set stays, if it is stronger than ours.
  protection,  // The greater.
  setting,     // The lesser, of two that we propose. Ours takes the place of the owner's.
};

// A slow write of another lane never holds up an urgent one.
enum class Lane {
  urgent,  // It takes CPU or memory back.
  disk,    // It takes a disk back. A disk's first limit freezes its queue.
  tuning,  // It takes nothing back, so its repair can wait too.
};

struct KnobSpec {
  Knob::Kind kind;
  std::string_view name;
  Hierarchy hierarchy{};
  const char* v1_file;
  const char* v2_file = v1_file;
  Direction direction = Direction::setting;
  Lane lane = Lane::tuning;
  int order = 0;                 // Of two in one group, the lesser is lowered first and raised last.
  bool can_block = false;        // The kernel reclaims memory, or moves tasks, inside the write.
  bool starts_at_zero = false;   // In a new cgroup. Most start with no limit.
  std::string_view key;          // Within a disk's line of the v2 file.
  const char* folder = nullptr;  // Of a setting of the whole kernel, whose file is the last part of its dotted name.
};

std::span<const KnobSpec> knob_specs();
const KnobSpec& spec_of(Knob knob);

template <class Ordered>
bool is_stronger(Knob knob, const Ordered& value, const Ordered& than) {
  return spec_of(knob).direction == Direction::protection ? than < value : value < than;
}

// As the journal stores it: "cpu-limit", or "io-read-bytes 8:0".
std::string name_of(Knob knob);
std::optional<Knob> parse_knob(std::string_view name);

}  // namespace sublet
