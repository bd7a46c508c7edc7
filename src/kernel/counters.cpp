#include "kernel/counters.h"

#include <fcntl.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>

#include "base/file.h"
#include "base/text.h"
#include "kernel/sysctl.h"

namespace sublet::kernel {
namespace {

constexpr std::size_t kMostThreadsRead = 256;
constexpr std::size_t kMostGroupsRefreshed = 64;

std::optional<Duration> times(std::optional<std::int64_t> count, Duration unit) {
  return count ? std::optional(running_total(*count, unit)) : std::nullopt;
}

std::optional<Duration> stall_time(const CgroupDir* unified, const char* file) {
  if (unified == nullptr) return std::nullopt;
  const auto time = parse_stall_time(unified->read(file).value_or(""));
  return time ? std::optional(*time) : std::nullopt;
}

// Without pressure files, the mean of each thread's time on a run queue would hide one busy thread among many idle
// ones, so this is their sum. It jumps when a thread ends.
std::optional<Duration> run_queue_time(const CgroupDir& dir) {
  const std::vector<pid_t> threads = dir.threads();
  if (threads.size() > kMostThreadsRead) return std::nullopt;
  std::optional<Duration> total;
  for (const pid_t thread : threads) {
    // running_ns waiting_ns time_slices
    const std::string text = read_file(fmt::format("/proc/{}/schedstat", thread)).value_or("");
    const auto words = split(text, ' ');
    if (words.size() == 3) total = total.value_or(0s) + parse_integer(words[1]).value_or(0) * 1ns;
  }
  return total;
}

}  // namespace

Counters read_counters(const Cgroup& cgroup, Waiting waiting) {
  const CgroupDir* cpu = cgroup.in(Hierarchy::cpu).get();
  const CgroupDir* cpuacct = cgroup.in(Hierarchy::cpuacct).get();
  const CgroupDir* unified = cgroup.in(Hierarchy::unified).get();
  Counters counters;
  if (unified != nullptr && (cpuacct == nullptr || cpuacct == unified)) {
    const std::string stat = unified->read("cpu.stat").value_or("");
    counters.cpu = times(find_counter(stat, "usage_usec"), 1us);
    counters.throttled = times(find_counter(stat, "throttled_usec"), 1us);
  } else if (cpuacct != nullptr) {
    counters.cpu = times(parse_integer(trim(cpuacct->read("cpuacct.usage").value_or(""))), 1ns);
  }
  if (cpu != nullptr && cpu != unified) counters.throttled = read_throttled_time(*cpu);
  if (waiting != Waiting::no) {
    counters.cpu_wait = read_cpu_wait(cgroup);
    if (!counters.cpu_wait && waiting == Waiting::yes) counters.cpu_wait = run_queue_time(*cgroup.membership());
    counters.memory_stall = stall_time(unified, "memory.pressure");
    counters.io_stall = stall_time(unified, "io.pressure");
  }
  return counters;
}

std::optional<Duration> read_cpu_wait(const Cgroup& cgroup) {
  return stall_time(cgroup.in(Hierarchy::unified).get(), "cpu.pressure");
}

std::optional<Duration> read_throttled_time(const CgroupDir& cpu) {
  const std::string stat = cpu.read("cpu.stat").value_or("");
  if (cpu.version() == CgroupVersion::v1) return times(find_counter(stat, "throttled_time"), 1ns);
  return times(find_counter(stat, "throttled_usec"), 1us);
}

std::optional<std::vector<DiskUse>> read_disk_use(const Cgroup& cgroup) {
  const CgroupDir* dir = cgroup.in(Hierarchy::blkio).get();
  if (dir == nullptr) return std::nullopt;
  if (dir->version() == CgroupVersion::v2) {
    const auto text = dir->read("io.stat");
    return text ? std::optional(parse_io_stat(*text)) : std::nullopt;
  }
  const auto bytes = dir->read("blkio.throttle.io_service_bytes_recursive");
  const auto operations = dir->read("blkio.throttle.io_serviced_recursive");
  return bytes && operations ? std::optional(parse_blkio_stat(*bytes, *operations)) : std::nullopt;
}

Result<MemoryUse> read_memory_use(const CgroupDir& dir) {
  ASSIGN_OR_RETURN(const auto text, dir.read("memory.stat"));
  const auto use = parse_memory_stat(text, dir.version());
  if (!use) return std::unexpected(use.error().during("{}/memory.stat", dir.path()));
  return use;
}

Bytes estimate_kernel_memory(const CgroupDir& dir, Bytes used) {
  constexpr Bytes kWorthCounting = 8_MiB;
  constexpr Bytes kMostForATask = 128_KiB;  // Its stack, its structures and the upper levels of its page tables.
  constexpr int kBytesForOneOfPageTable = 256;
  if (dir.version() != CgroupVersion::v1) return {};
  const Bytes all{parse_integer(trim(dir.read("memory.kmem.usage_in_bytes", false).value_or(""))).value_or(0)};
  if (all < kWorthCounting) return {};
  return std::min(all, kMostForATask * std::ssize(dir.threads()) + used / kBytesForOneOfPageTable);
}

Bytes read_swapped(const CgroupDir& dir, Bytes used) {
  if (struct sysinfo machine{}; ::sysinfo(&machine) != 0 || machine.freeswap == machine.totalswap) return {};
  const bool v1 = dir.version() == CgroupVersion::v1;
  const auto number = [&](const char* file) { return parse_integer(trim(dir.read(file, false).value_or(""))); };
  const auto counter = [&](const char* key) { return find_counter(dir.read("memory.stat").value_or(""), key); };
  Bytes swapped{(v1 ? counter("total_swap") : number("memory.swap.current")).value_or(0)};
  // On v2 a page that has been read back stays in that count.
  if (!v1 && swapped > Bytes{}) swapped -= Bytes{counter("swapcached").value_or(0)};
  const auto limit = number(v1 ? "memory.limit_in_bytes" : "memory.max");
  return at_least_zero(limit ? std::min(swapped, Bytes{*limit} - used) : swapped);
}

std::optional<OomCounts> read_oom_kills(const CgroupDir& dir) {
  const bool v1 = dir.version() == CgroupVersion::v1;
  const std::string text = dir.read(v1 ? "memory.oom_control" : "memory.events", false).value_or("");
  const auto count = find_counter(text, "oom_kill");
  if (!count) return std::nullopt;
  if (!v1 || *count == 0) return OomCounts{*count, find_counter(text, "oom") > 0};
  const auto number = [&](const char* file) { return parse_integer(trim(dir.read(file, false).value_or(""))); };
  return OomCounts{*count, number("memory.max_usage_in_bytes") >= number("memory.limit_in_bytes")};
}

std::optional<std::int64_t> read_ooms_beneath(const CgroupDir& dir) {
  const auto ooms = [&](const char* file) { return find_counter(dir.read(file, false).value_or(""), "oom"); };
  const auto own = ooms("memory.events.local");
  const auto all = ooms("memory.events");
  return own && all ? std::optional(*all - *own) : std::nullopt;
}

Result<MemoryUse> read_total_memory_use(const CgroupDir& dir, Bytes at_least, Bytes estimated) {
  ASSIGN_OR_RETURN(auto use, read_memory_use(dir));
  ASSIGN_OR_RETURN(const auto text,
                   dir.read(dir.version() == CgroupVersion::v1 ? "memory.usage_in_bytes" : "memory.current"));
  const auto charged = parse_integer(trim(text));
  if (!charged) return fail("{}: {} is not a byte count", dir.path(), quote(trim(text)));
  use.used = std::max(std::min(use.used + estimated, Bytes{*charged} - use.cache), at_least);
  use.cache = std::min(use.cache, at_least_zero(Bytes{*charged} - use.used));
  use.uncounted = Bytes{*charged} - use.used - use.cache;
  return use;
}

void refresh_statistics_beneath(const CgroupDir& dir) {
  std::vector<std::string> groups{dir.path()};
  for (std::size_t next = 0; next < groups.size() && groups.size() < kMostGroupsRefreshed; ++next) {
    for (const std::string& child : child_cgroups(groups[next])) groups.push_back(child);
  }
  groups.resize(std::min(groups.size(), kMostGroupsRefreshed));
  for (; groups.size() > 1; groups.pop_back()) std::ignore = read_file(groups.back() + "/memory.stat");
}

Result<Machine> Machine::open() {
  Machine machine;
  machine.meminfo_ = Fd(::open("/proc/meminfo", O_RDONLY | O_CLOEXEC));
  machine.stat_ = Fd(::open("/proc/stat", O_RDONLY | O_CLOEXEC));
  if (!machine.meminfo_ || !machine.stat_) return fail_errno("opening /proc/meminfo and /proc/stat");
  machine.diskstats_ = Fd(::open("/proc/diskstats", O_RDONLY | O_CLOEXEC));
  return machine;
}

Result<MachineMemory> Machine::memory() const {
  ASSIGN_OR_RETURN(const auto text, reread(meminfo_.get()));
  return parse_meminfo(text);
}

Result<MachineActivity> Machine::activity() const {
  ASSIGN_OR_RETURN(const auto text, reread(stat_.get()));
  return parse_machine_stat(text, ::sysconf(_SC_CLK_TCK));
}

std::vector<DiskActivity> Machine::disks() const { return parse_diskstats(reread(diskstats_.get()).value_or("")); }

std::optional<std::int64_t> Machine::most_tasks() {
  const auto ids = read_sysctl("kernel.pid_max");
  const auto threads = read_sysctl("kernel.threads-max");
  return ids && threads ? std::optional(std::min(*ids, *threads)) : std::nullopt;
}

std::optional<std::int64_t> Machine::oom_kills() {
  return find_counter(read_file("/proc/vmstat").value_or(""), "oom_kill");
}

Millicores Machine::cpu_capacity() { return 1000_mcpu * ::sysconf(_SC_NPROCESSORS_ONLN); }

// some avg10=1.53 avg60=0.87 avg300=0.29 total=1286430
std::optional<BasisPoints> Machine::stall(std::string_view resource) {
  constexpr std::string_view kStart = "some avg10=";
  std::string text = read_file(fmt::format("/proc/pressure/{}", resource), 4_KiB).value_or("");
  if (!text.starts_with(kStart)) return std::nullopt;
  text = text.substr(kStart.size(), text.find(' ', kStart.size()) - kStart.size());
  std::erase(text, '.');
  const auto hundredths = parse_integer(text);
  return hundredths ? std::optional(BasisPoints{*hundredths}) : std::nullopt;
}

std::string Machine::name() {
  utsname names{};
  ::uname(&names);
  return names.nodename;
}

Result<std::string> Machine::boot_id() {
  ASSIGN_OR_RETURN(const auto text, read_file("/proc/sys/kernel/random/boot_id"));
  return std::string(trim(text));
}

}  // namespace sublet::kernel
