#include "kernel/statistics.h"

#include <algorithm>

#include "base/text.h"

namespace sublet::kernel {
namespace {

Result<Bytes> sum_of(std::string_view text, std::initializer_list<std::string_view> keys) {
  Bytes sum;
  for (const std::string_view key : keys) {
    const auto count = find_counter(text, key);
    if (!count) return fail("no count of {}", key);
    sum += Bytes{*count};
  }
  return sum;
}

std::int64_t count_in(std::string_view word) { return std::max<std::int64_t>(parse_integer(word).value_or(0), 0); }

// Nothing ages a mapped page until memory is short, so one in constant use can stay on the inactive list.
MemoryUse with_cache_details(MemoryUse use, std::string_view text, CgroupVersion version) {
  const bool v1 = version == CgroupVersion::v1;
  const auto bytes = [&](std::string_view in_v1, std::string_view in_v2) {
    return at_least_zero(Bytes{find_counter(text, v1 ? in_v1 : in_v2).value_or(0)});
  };
  use.shared = bytes("total_shmem", "shmem");
  use.active = bytes("total_active_file", "active_file");
  const Bytes mapped = at_least_zero(bytes("total_mapped_file", "file_mapped") - use.shared);
  use.hot = std::min(std::max(use.active, mapped), use.cache);
  use.dirty = bytes("total_dirty", "file_dirty");
  use.refaults = find_counter(text, v1 ? "total_workingset_refault_file" : "workingset_refault_file");
  // Before Linux 5.19 on v1, and 5.9 on v2.
  if (!use.refaults) use.refaults = find_counter(text, v1 ? "total_pgmajfault" : "workingset_refault");
  return use;
}

DiskUse& use_of(std::vector<DiskUse>& uses, Device device) {
  const auto found = std::ranges::find(uses, device, &DiskUse::device);
  return found != uses.end() ? *found : uses.emplace_back(DiskUse{device});
}

}  // namespace

std::optional<std::int64_t> find_counter(std::string_view text, std::string_view key) {
  for (std::size_t at = text.find(key); at != std::string_view::npos; at = text.find(key, at + 1)) {
    std::string_view rest = text.substr(at + key.size());
    if ((at > 0 && text[at - 1] != '\n') || !rest.starts_with(' ')) continue;
    rest = trim(rest.substr(0, rest.find('\n')));
    return parse_integer(rest.substr(0, rest.find(' ')));
  }
  return std::nullopt;
}

// Counts by LRU list, which puts tmpfs and locked pages with the anonymous ones. All comes from one read:
// subtracting cache from a usage file read at another moment could show a peak that never was.
Result<MemoryUse> parse_memory_stat(std::string_view text, CgroupVersion version) {
  const bool v1 = version == CgroupVersion::v1;
  const auto used = v1 ? sum_of(text, {"total_active_anon", "total_inactive_anon", "total_unevictable"})
                       : sum_of(text, {"active_anon", "inactive_anon", "unevictable"});
  const auto cache =
      v1 ? sum_of(text, {"total_active_file", "total_inactive_file"}) : sum_of(text, {"active_file", "inactive_file"});
  RETURN_IF_FAILED(used);
  RETURN_IF_FAILED(cache);
  // Cgroup v1 does not say how much kernel memory can be reclaimed.
  if (v1) return with_cache_details({*used, *cache}, text, version);

  const auto optional = [&](std::string_view key) { return Bytes{find_counter(text, key).value_or(0)}; };
  const Bytes droppable = optional("slab_reclaimable");
  const Bytes in_kernel = find_counter(text, "kernel") ? optional("kernel") - droppable
                                                       : optional("kernel_stack") + optional("pagetables") +
                                                             optional("percpu") + optional("slab_unreclaimable");
  return with_cache_details({*used + at_least_zero(in_kernel) + optional("sock"), *cache + droppable}, text, version);
}

// MemAvailable:   23845120 kB
Result<MachineMemory> parse_meminfo(std::string_view text) {
  const auto total = sum_of(text, {"MemTotal:"});
  const auto available = sum_of(text, {"MemAvailable:"});
  const auto free = sum_of(text, {"MemFree:"});
  RETURN_IF_FAILED(total);
  RETURN_IF_FAILED(available);
  RETURN_IF_FAILED(free);
  MemoryUse use{(*total - *available) * 1024, at_least_zero(*available - *free) * 1024};
  // The kubelet's figure for the machine has none of the kernel's own memory.
  const auto working_set = sum_of(text, {"Active(anon):", "Inactive(anon):", "Unevictable:", "Active(file):"});
  use.active = at_least_zero(working_set.value_or(Bytes{}) * 1024 - use.used);
  return MachineMemory{*total * 1024, use, *free * 1024};
}

Duration running_total(std::int64_t count, Duration unit) {
  const std::uint64_t wrapped = static_cast<std::uint64_t>(count) * static_cast<std::uint64_t>(unit.count());
  return Duration(static_cast<std::int64_t>(wrapped & INT64_MAX));
}

// cpu  user nice system idle iowait irq softirq steal guest guest_nice
Result<MachineActivity> parse_machine_stat(std::string_view text, std::int64_t ticks_per_second) {
  using Ticks = Amount<struct TicksUnit>;
  const auto words = split(text.substr(0, text.find('\n')), ' ');
  if (words.size() < 8 || words[0] != "cpu") return fail("no line of totals");
  Ticks busy;
  for (const std::size_t column : {1U, 2U, 3U, 6U, 7U}) {
    const auto count = parse_integer(words[column]);
    if (!count) return fail("{} is not a count of ticks", quote(words[column]));
    busy += {*count};
  }
  const Ticks interrupted =
      Ticks{count_in(words[6])} + Ticks{count_in(words[7])} + Ticks{words.size() > 8 ? count_in(words[8]) : 0};
  const Duration tick = Duration(1s) / ticks_per_second;
  return MachineActivity{running_total(busy.count, tick), running_total(interrupted.count, tick),
                         find_counter(text, "processes")};
}

// major minor name, then for reads, writes: requests merged sectors ms, then three more, four for discards, and
// flushes and their ms
std::vector<DiskActivity> parse_diskstats(std::string_view text) {
  constexpr Bytes kSector{512};
  std::vector<DiskActivity> disks;
  for (const std::string_view line : split(text, '\n')) {
    const auto words = split(line, ' ');
    const auto device = words.size() >= 14 ? parse_device(fmt::format("{}:{}", words[0], words[1])) : std::nullopt;
    if (!device) continue;
    const auto sum = [&](std::initializer_list<std::size_t> columns) {
      Amount<struct CountUnit> total;
      for (const std::size_t column : columns) total += {column < words.size() ? count_in(words[column]) : 0};
      return total.count;
    };
    disks.push_back({{*device, {Flow{kSector * sum({5}), sum({3, 4})}, Flow{kSector * sum({9}), sum({7, 8})}}},
                     sum({3, 7, 18}),
                     sum({6, 10, 19})});
  }
  return disks;
}

// 8:0 rbytes=1459200 wbytes=314773504 rios=192 wios=353 dbytes=0 dios=0
std::vector<DiskUse> parse_io_stat(std::string_view text) {
  std::vector<DiskUse> uses;
  for (const std::string_view line : split(text, '\n')) {
    const auto words = split(line, ' ');
    const auto count = [&](std::string_view key) {
      const auto word = std::ranges::find_if(words, [&](std::string_view each) { return each.starts_with(key); });
      return word != words.end() ? count_in(word->substr(key.size())) : 0;
    };
    const auto device = words.empty() ? std::nullopt : parse_device(words.front());
    if (!device || (count("rios=") == 0 && count("wios=") == 0)) continue;
    uses.push_back({*device, {Flow{{count("rbytes=")}, count("rios=")}, Flow{{count("wbytes=")}, count("wios=")}}});
  }
  return uses;
}

// 8:0 Read 1459200
std::vector<DiskUse> parse_blkio_stat(std::string_view bytes, std::string_view operations) {
  std::vector<DiskUse> uses;
  for (const bool counts_bytes : {true, false}) {
    for (const std::string_view line : split(counts_bytes ? bytes : operations, '\n')) {
      const auto words = split(line, ' ');
      const auto device = words.size() == 3 ? parse_device(words[0]) : std::nullopt;
      if (!device || (words[1] != "Read" && words[1] != "Write") || count_in(words[2]) == 0) continue;
      Flow& flow = use_of(uses, *device).flows.at(words[1] == "Read" ? kReads : kWrites);
      (counts_bytes ? flow.bytes.count : flow.operations) = count_in(words[2]);
    }
  }
  return uses;
}

// some avg10=0.00 avg60=0.00 avg300=0.00 total=1234
Result<Duration> parse_stall_time(std::string_view text) {
  constexpr std::string_view kTotal = "total=";
  const std::string_view line = text.substr(0, text.find('\n'));
  const std::size_t at = line.find(kTotal);
  const auto total = at == std::string_view::npos ? std::nullopt : parse_integer(line.substr(at + kTotal.size()));
  if (!total || !line.starts_with("some ")) return fail("{} is not a line of pressure", quote(line));
  return running_total(*total, 1us);
}

}  // namespace sublet::kernel
