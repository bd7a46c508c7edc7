#include <gtest/gtest.h>

#include "builders.h"
#include "kernel/cgroup/knobs.h"
#include "kernel/statistics.h"

namespace sublet::kernel {
namespace {

constexpr auto kV1 = CgroupVersion::v1;
constexpr auto kV2 = CgroupVersion::v2;

constexpr std::string_view kV1Mounts =
    "25 1 8:1 / / rw shared:1 - ext4 /dev/sda1 rw\n"
    "35 26 0:30 / /sys/fs/cgroup/cpu,cpuacct rw shared:9 - cgroup cgroup rw,cpu,cpuacct\n"
    "36 26 0:31 / /sys/fs/cgroup/cpuset rw - cgroup cgroup rw,cpuset\n"
    "37 26 0:32 /docker/abc /sys/fs/cgroup/mem\\040ory rw - cgroup cgroup rw,memory\n";
constexpr std::string_view kUnifiedMount = "38 26 0:33 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw,nsdelegate\n";

TEST(Mounts, TellsTheThreeModesApart) {
  EXPECT_EQ(parse_mounts(kV1Mounts)->mode(), "v1");
  EXPECT_EQ(parse_mounts(std::string(kV1Mounts) += kUnifiedMount)->mode(), "hybrid");
  EXPECT_EQ(parse_mounts(kUnifiedMount)->mode(), "v2");
  EXPECT_EQ(parse_mounts("").error().message, "no cgroup file system is mounted");
  EXPECT_FALSE(parse_mounts(std::string(kUnifiedMount) + "35 26 0:30 / /c rw - cgroup cgroup rw,cpu,cpuacct\n"));
}

TEST(Mounts, FindsAProcessInAContainer) {
  const auto mounts = parse_mounts(kV1Mounts);
  const CgroupPaths want{
      {"/sys/fs/cgroup/cpu,cpuacct", "/sys/fs/cgroup/cpu,cpuacct", "/sys/fs/cgroup/mem ory/a:b", ""}};
  EXPECT_EQ(mounts->locate_process("4:memory:/docker/abc/a:b\n3:cpuset:/x\n2:cpu,cpuacct:/\n0::/y\n"), want);
  EXPECT_EQ(mounts->locate("/docker/abcd")[Hierarchy::memory], "");
  EXPECT_EQ(parse_mounts(kUnifiedMount)->locate_process("0::/../outside\n"), CgroupPaths{});
}

TEST(Knobs, WriteWhatEachVersionTakes) {
  const struct {
    Knob knob;
    Value value;
    const char* v1;
    const char* v2;
  } rows[] = {
      {Knob::cpu_priority, Idle{}, "cpu.idle=1", "cpu.idle=1"},
      {Knob::cpu_priority, Shares{2560}, "cpu.shares=2560", "cpu.weight=98"},
      {Knob::cpu_priority, Shares{0}, "cpu.shares=2", "cpu.weight=1"},
      {Knob::cpu_limit, 1500_mcpu, "cpu.cfs_quota_us=150000", "cpu.max=150000"},
      {Knob::cpu_limit, 1_mcpu, "cpu.cfs_quota_us=1000", "cpu.max=1000"},
      {Knob::memory_limit, Bytes{10'000}, "memory.limit_in_bytes=8192", "memory.max=8192"},
      {Knob::memory_limit, Bytes{std::int64_t{1} << 62}, "memory.limit_in_bytes=-1", "memory.max=max"},
      {Knob::swap_limit, NoSwap{1_MiB}, "memory.memsw.limit_in_bytes=1048576", "memory.swap.max=0"},
  };
  for (const auto& row : rows) {
    for (const auto& [version, want] : {std::pair{kV1, row.v1}, std::pair{kV2, row.v2}}) {
      const FileWrite write = file_write(row.knob, to_raw_value(row.value, {version}), version);
      EXPECT_EQ(write.file + ('=' + write.text), want);
    }
  }
  EXPECT_EQ(to_raw_value(500_mcpu, {.period_us = 20'000}), RawValue::of(10'000));
}

TEST(Knobs, ReadEverySpellingOfNoLimit) {
  for (const char* text : {"max", "-1", "9223372036854771712"})
    EXPECT_EQ(parse_raw_value(text), RawValue::unlimited()) << text;
  for (const char* text : {"", "12x", "-2"}) EXPECT_EQ(parse_raw_value(text), std::nullopt) << text;
}

TEST(Knobs, LoosenDownwardAndTightenUpward) {
  const RawValue low = RawValue::of(1);
  const RawValue high = RawValue::unlimited();
  EXPECT_LT(write_order("/a", Knob::cpu_limit, low, high), write_order("/a/b", Knob::cpu_limit, low, high));
  EXPECT_LT(write_order("/a/b", Knob::cpu_limit, high, low), write_order("/a", Knob::cpu_limit, high, low));
  EXPECT_LT(write_order("/a", Knob::swap_limit, low, high), write_order("/a", Knob::memory_limit, low, high));
  EXPECT_LT(write_order("/a", Knob::memory_limit, high, low), write_order("/a", Knob::swap_limit, high, low));
}

TEST(Statistics, PageCacheIsNotUse) {
  const auto v1 = parse_memory_stat(
      "active_anon 1\ntotal_inactive_anon 20\ntotal_active_anon 100\ntotal_inactive_file 4000\ntotal_active_file 500\n"
      "total_unevictable 3\n",
      kV1);
  EXPECT_EQ(v1->used, Bytes{123});
  EXPECT_EQ(v1->cache, Bytes{4500});

  const std::string lists = "inactive_anon 20\nactive_anon 100\ninactive_file 4000\nactive_file 500\nunevictable 3\n";
  const auto v2 = parse_memory_stat("kernel 70000\nkernel_stack 5\nsock 2000\nslab_reclaimable 60000\n" + lists, kV2);
  EXPECT_EQ(v2->used, Bytes{12'123});
  EXPECT_EQ(v2->cache, Bytes{64'500});
  EXPECT_EQ(parse_memory_stat("kernel_stack 5\nslab_unreclaimable 2\n" + lists, kV2)->used, Bytes{130});
}

TEST(Statistics, AMissingCountIsNotZero) {
  EXPECT_FALSE(parse_memory_stat("inactive_anon 20\ninactive_file 1\nactive_file 1\nunevictable 0\n", kV2));
  EXPECT_FALSE(parse_meminfo("MemTotal: 100 kB\nMemFree: 12x kB\nMemAvailable: 1 kB\n"));
  EXPECT_FALSE(parse_machine_stat("cpu 1 2\n", 100));
  EXPECT_FALSE(parse_stall_time(""));
}

TEST(Statistics, ReadsTheMachine) {
  const auto memory = parse_meminfo("MemTotal:   1000 kB\nMemFree:     100 kB\nMemAvailable:    700 kB\n");
  EXPECT_EQ(memory->total, 1000_KiB);
  EXPECT_EQ(memory->use.used, 300_KiB);
  EXPECT_EQ(memory->use.cache, 600_KiB);
  const auto lists = parse_meminfo(
      "MemTotal: 1000 kB\nMemFree: 100 kB\nMemAvailable: 700 kB\nActive(anon): 50 kB\nInactive(anon): 150 kB\n"
      "Active(file): 250 kB\nUnevictable: 10 kB\n");
  EXPECT_EQ(lists->use.active, 160_KiB) << "the kubelet counts 460 KiB";
  const auto activity = parse_machine_stat("cpu  100 20 30 9999 9999 4 6 70 0 0\ncpu0 1\nprocesses 321\n", 100);
  EXPECT_EQ(activity->busy, 1600ms);
  EXPECT_EQ(activity->interrupted, 800ms);
  EXPECT_EQ(activity->forks, 321);
  EXPECT_EQ(parse_stall_time("some avg10=0.00 avg60=0.00 avg300=0.00 total=1500\nfull total=9\n").value(), 1500us);
}

TEST(Statistics, CacheIsHotOnceReadTwiceOrWhileMapped) {
  const auto use = parse_memory_stat(
      "active_anon 0\ninactive_anon 50\nunevictable 0\nactive_file 100\ninactive_file 900\nfile_mapped 350\nshmem 50\n"
      "file_dirty 7\nworkingset_refault_anon 1\nworkingset_refault_file 42\n",
      kV2);
  EXPECT_EQ(use->hot, Bytes{300});
  EXPECT_EQ(use->dirty, Bytes{7});
  EXPECT_EQ(use->refaults, 42);
}

TEST(Statistics, ReadsTheTrafficOfDisksAndGroups) {
  const auto disks = parse_diskstats(" 254  0 vda 10 2 800 30 20 0 4000 50 0 70 80 1 0 8 9 5 40\n   8 1 sda1 1 2\n");
  ASSERT_EQ(disks.size(), 1);
  EXPECT_EQ(disks[0].use.flows[kReads].bytes, 400_KiB);
  EXPECT_EQ(disks[0].use.flows[kWrites].operations, 20);
  EXPECT_EQ(std::pair(disks[0].requests, disks[0].waited_ms), std::pair(35L, 120L));

  for (const auto& uses : {parse_io_stat("7:0 \n8:16 rbytes=4096 wbytes=8192 rios=1 wios=2 dbytes=5 dios=6\n"),
                           parse_blkio_stat("7:0 Read 0\n8:16 Read 4096\n8:16 Write 8192\n8:16 Sync 1\nTotal 9\n",
                                            "8:16 Read 1\n8:16 Write 2\n8:16 Total 3\n")}) {
    ASSERT_EQ(uses.size(), 1) << "a disk that it has never used is left out";
    EXPECT_EQ(flow_of(uses, {8, 16}, kReads).bytes, 4_KiB);
    EXPECT_EQ(flow_of(uses, {8, 16}, kWrites).operations, 2);
  }
}

TEST(Knobs, TheStrongerOfTwoProtectionsIsTheGreater) {
  EXPECT_EQ(strongest(Knob::memory_low, RawValue::of(0), RawValue::of(5)), RawValue::of(5));
  EXPECT_EQ(strongest(Knob::memory_high, RawValue::of(4), RawValue::of(5)), RawValue::of(4));
  EXPECT_EQ(file_write(Knob::process_limit, RawValue::unlimited(), CgroupVersion::v1).text, "max");
}

TEST(RunningTotals, KeepRisingAfterThreeCenturiesOfCpuTime) {
  const auto before = parse_machine_stat("cpu 1000000000000 0 0 0 0 0 0 0\n", 100);
  const auto after = parse_machine_stat("cpu 1000000000250 0 0 0 0 0 0 0\n", 100);
  EXPECT_EQ(after->busy - before->busy, 2500ms);
}

}  // namespace
}  // namespace sublet::kernel
