#include "model/knob.h"

#include <algorithm>
#include <array>

namespace sublet {
namespace {

constexpr KnobSpec protection(Knob::Kind kind, std::string_view name, const char* file) {
  return {.kind = kind,
          .name = name,
          .hierarchy = Hierarchy::memory,
          .v1_file = file,
          .direction = Direction::protection,
          .starts_at_zero = true};
}

constexpr KnobSpec memory_limit(Knob::Kind kind, std::string_view name, const char* v1, const char* v2, int order) {
  return {kind, name, Hierarchy::memory, v1, v2, Direction::limit, Lane::urgent, order, true};
}

constexpr KnobSpec disk_weight(Knob::Kind kind, std::string_view name, const char* v2) {
  return {kind, name, Hierarchy::blkio, "blkio.bfq.weight_device", v2, Direction::setting, Lane::tuning, 0, true};
}

constexpr KnobSpec disk_limit(Knob::Kind kind, std::string_view name, const char* v1, std::string_view key) {
  return {kind, name, Hierarchy::blkio, v1, "io.max", Direction::limit, Lane::disk, 0, true, false, key};
}

constexpr KnobSpec of_the_kernel(Knob::Kind kind, std::string_view name, const char* file, const char* folder) {
  return {.kind = kind, .name = name, .v1_file = file, .can_block = true, .folder = folder};
}

// Where cgroup v1 lacks a file, its v2 name serves in reports.
constexpr KnobSpec kKnobs[] = {
    {Knob::cpu_priority, "cpu-priority", Hierarchy::cpu, "cpu.shares", "cpu.weight", Direction::setting, Lane::urgent},
    {.kind = Knob::cpu_burst,
     .name = "cpu-burst",
     .hierarchy = Hierarchy::cpu,
     .v1_file = "cpu.cfs_burst_us",
     .v2_file = "cpu.max.burst",
     .order = 1,
     .starts_at_zero = true},
    {Knob::cpu_limit, "cpu-limit", Hierarchy::cpu, "cpu.cfs_quota_us", "cpu.max", Direction::limit, Lane::urgent, 2},
    protection(Knob::memory_min, "memory-min", "memory.min"),
    protection(Knob::memory_low, "memory-low", "memory.low"),
    memory_limit(Knob::memory_high, "memory-high", "memory.high", "memory.high", 3),
    memory_limit(Knob::memory_limit, "memory-limit", "memory.limit_in_bytes", "memory.max", 4),
    memory_limit(Knob::swap_limit, "swap-limit", "memory.memsw.limit_in_bytes", "memory.swap.max", 5),
    // The write moves every task, under a lock of the whole machine.
    {Knob::cpuset, "cpuset", Hierarchy::cpuset, "cpuset.cpus", "cpuset.cpus", Direction::setting, Lane::urgent, 6,
     true},
    // On v2 it moves their pages too.
    {.kind = Knob::memory_nodes,
     .name = "memory-nodes",
     .hierarchy = Hierarchy::cpuset,
     .v1_file = "cpuset.mems",
     .order = 7,
     .can_block = true},
    {.kind = Knob::oom_group,
     .name = "oom-group",
     .hierarchy = Hierarchy::memory,
     .v1_file = "memory.oom.group",
     .starts_at_zero = true},
    disk_weight(Knob::io_cost_weight, "io-cost-weight", "io.weight"),
    disk_weight(Knob::io_bfq_weight, "io-bfq-weight", "io.bfq.weight"),
    disk_limit(Knob::io_read_bytes, "io-read-bytes", "blkio.throttle.read_bps_device", "rbps="),
    disk_limit(Knob::io_write_bytes, "io-write-bytes", "blkio.throttle.write_bps_device", "wbps="),
    disk_limit(Knob::io_read_operations, "io-read-operations", "blkio.throttle.read_iops_device", "riops="),
    disk_limit(Knob::io_write_operations, "io-write-operations", "blkio.throttle.write_iops_device", "wiops="),
    {Knob::process_limit, "process-limit", Hierarchy::pids, "pids.max", "pids.max", Direction::limit},
    of_the_kernel(Knob::min_free_kbytes, "min-free-kbytes", "vm.min_free_kbytes", kVmSettings),
    of_the_kernel(Knob::watermark_scale_factor, "watermark-scale-factor", "vm.watermark_scale_factor", kVmSettings),
    of_the_kernel(Knob::memcg_reaper, "memcg-reaper", "memcg_reaper.reap_background", kReaperSettings),
};

}  // namespace

std::string_view to_string(Hierarchy hierarchy) {
  constexpr std::array kNames = {"cpu", "cpuacct", "memory", "unified", "cpuset", "blkio", "pids"};
  return kNames.at(static_cast<std::size_t>(hierarchy));
}

std::span<const KnobSpec> knob_specs() { return kKnobs; }

const KnobSpec& spec_of(Knob knob) { return *std::ranges::find(kKnobs, knob.kind, &KnobSpec::kind); }

std::string name_of(Knob knob) {
  const std::string name(spec_of(knob).name);
  return knob.device != Device{} ? fmt::format("{} {}", name, to_string(knob.device)) : name;
}

std::optional<Knob> parse_knob(std::string_view name) {
  const std::size_t space = name.find(' ');
  const auto* found = std::ranges::find(kKnobs, name.substr(0, space), &KnobSpec::name);
  if (found == std::end(kKnobs)) return std::nullopt;
  const auto device = space != std::string_view::npos ? parse_device(name.substr(space + 1)) : std::nullopt;
  if (device.has_value() != (found->hierarchy == Hierarchy::blkio)) return std::nullopt;
  return Knob(found->kind, device.value_or(Device{}));
}

}  // namespace sublet
