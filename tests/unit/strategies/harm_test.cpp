// The limits that follow harm, against a simulated node that is sampled once a second.
#include <gtest/gtest.h>

#include <random>

#include "builders.h"

namespace sublet {
namespace {

constexpr Device kFirstDisk{8, 0};
constexpr Device kSecondDisk{8, 16};
constexpr Knob kReadLimit(Knob::io_read_operations, kFirstDisk);

// A job that reads as fast as it may, and computes with whatever CPU it gets, beside one service.
struct SimulatedNode {
  Bytes appetite;  // In a second.
  Bytes request = 1_MiB;
  Millicores cpu_appetite;
  std::int64_t forks_a_core = 0;
  std::function<BasisPoints(Bytes rate)> stall = [](Bytes read) { return read > 600_MiB ? 30_pct : 2_pct; };
  std::function<std::optional<Duration>(Millicores cpu)> latency;
  std::function<void(Snapshot&)> adjust = [](Snapshot&) {};
  Policy policy = policy_of("{cpu: {batchPriority: unchanged}, io: {cap: {minimum: 30%}}}");

  Bytes rate;
  Millicores cpu;
  strategies::Decision decision;
  Instant now{1h};

  void step() {
    const Target job = Target::of(batch("job", {}));
    const auto operations = value_of(decision.plan, job, kReadLimit);
    const auto quota = value_of(decision.plan, job, Knob::cpu_limit);
    rate = operations ? std::min(appetite, request * std::get<Number>(*operations).count) : appetite;
    cpu = quota ? std::min(cpu_appetite, std::get<Millicores>(*quota)) : cpu_appetite;
    const Flow flow{rate, rate.count / request.count};

    Snapshot snapshot = node_with({batch("job", 1_MiB), service("db", 1_MiB)});
    snapshot.now = snapshot.cpu_sampled_at = now += 1s;
    snapshot.node.disks = {{.device = kFirstDisk, .names = {"/dev/sda"}, .flows = {flow, {}}}};
    snapshot.node.forks = forks_a_core * cpu.count / 1000;
    snapshot.pods[0].usage.cpu = cpu;
    snapshot.pods[0].usage.disks = {{kFirstDisk, {flow, {}}}};
    snapshot.pods[1].usage.cpu = 200_mcpu;
    snapshot.pods[1].usage.io_stall = stall(rate);
    if (latency) snapshot.pods[1].latency = std::make_shared<Latency>(Latency{10ms, 3s, latency(cpu)});
    adjust(snapshot);
    decision = decide_or_replay(snapshot, policy, std::move(decision.state));
  }

  void live(int seconds) {
    while (seconds-- > 0) step();
  }

  // Nothing if it has not come to that in ten minutes.
  std::optional<int> seconds_until(const std::function<bool()>& holds) {
    for (int seconds = 0; seconds < 600; ++seconds, step()) {
      if (holds()) return seconds;
    }
    return std::nullopt;
  }

  [[nodiscard]] bool is_limited() const { return !decision.plan.limits.empty(); }
  int seconds_to_limit() {
    return seconds_until([this] { return is_limited(); }).value_or(INT_MAX);
  }
  int seconds_to_free() {
    return seconds_until([this] { return !is_limited(); }).value_or(INT_MAX);
  }

  [[nodiscard]] bool says(std::string_view words) const {
    return std::ranges::any_of(decision.plan.skips, [&](const Skip& skip) { return skip.reason.contains(words); });
  }
};

SimulatedNode with_a_reader() {
  SimulatedNode node;
  node.live(10);
  node.appetite = 1000_MiB;
  return node;
}

TEST(DiskCap, ActsWithinThreeSecondsAndSaysWhatTheServiceSuffered) {
  SimulatedNode node = with_a_reader();
  EXPECT_EQ(node.seconds_to_limit(), 3);
  const HarmLimit& limit = node.decision.plan.limits.at(0);
  EXPECT_EQ(describe(limit), "batch may read 300Mi a second on /dev/sda");
  EXPECT_EQ(limit.complaint.text, "shop/db waited for a disk 30% of the time");
  const Write& write = node.decision.plan.writes.at(0);
  EXPECT_EQ(std::tuple(write.knob, write.value, write.lifetime),
            std::tuple(kReadLimit, Value(Number{300}), Lifetime::leased));
}

TEST(DiskCap, SettlesJustBelowTheRateThatHarms) {
  SimulatedNode node = with_a_reader();
  node.live(600);
  int harmed = 0;
  Bytes read;
  for (int second = 0; second < 3600; ++second) {
    node.step();
    harmed += node.rate > 600_MiB ? 1 : 0;
    read += node.rate;
  }
  EXPECT_LE(harmed, 54) << "1.5% of the time";
  EXPECT_GE(read / 3600, 500_MiB);
}

TEST(DiskCap, StaysAtItsFloorWhileEvenThatHarms) {
  SimulatedNode node = with_a_reader();
  node.stall = [](Bytes rate) { return 2_pct + share_of(50_pct, ratio(rate, 1000_MiB)); };
  node.live(600);
  int at_floor = 0;
  for (int second = 0; second < 1000; ++second) {
    node.step();
    ASSERT_GE(node.rate, 300_MiB);
    at_floor += node.rate == 300_MiB ? 1 : 0;
  }
  EXPECT_GE(at_floor, 950);
}

TEST(DiskCap, TheSwingsOfMildHarmDoNotHideThatHarm) {
  Bytes read;
  for (unsigned seed = 0; seed < 5; ++seed) {
    SimulatedNode node;
    std::mt19937 random(seed);
    std::uniform_int_distribution<std::int64_t> at_full_rate(100, 500);
    node.stall = [&](Bytes rate) { return share_of(BasisPoints{at_full_rate(random)}, ratio(rate, 1000_MiB)); };
    node.live(10);
    node.appetite = 1000_MiB;
    for (int second = 0; second < 600; ++second, node.step()) read += node.rate;
  }
  EXPECT_LE(read / 3000, 2000_MiB / 3) << "a stall of 2% on average";
}

TEST(DiskCap, FollowsAJobThatComesToWantFarMore) {
  SimulatedNode node;
  node.live(10);
  node.appetite = 30_MiB;
  node.stall = [](Bytes rate) { return rate > 20_MiB ? 30_pct : 2_pct; };
  node.live(10);
  ASSERT_TRUE(node.is_limited());
  node.appetite = 1000_MiB;
  node.stall = [](Bytes rate) { return rate > 600_MiB ? 30_pct : 2_pct; };
  node.live(60);
  EXPECT_GE(node.rate, 300_MiB);
}

TEST(DiskCap, AServicesSlowStartDoesNotExcuseBatchLater) {
  SimulatedNode node;
  node.stall = [](Bytes) { return 30_pct; };
  node.live(30);
  node.appetite = 1000_MiB;
  node.stall = [](Bytes) { return 2_pct; };
  node.live(300);
  node.stall = [](Bytes rate) { return rate > 600_MiB ? 20_pct : 2_pct; };
  EXPECT_EQ(node.seconds_to_limit(), 2);
}

TEST(DiskCap, SoonGoesOnceItsFloorDoesMoreHarmThanGood) {
  SimulatedNode node = with_a_reader();
  node.stall = [](Bytes rate) { return 2_pct + share_of(50_pct, ratio(rate, 2000_MiB)); };
  node.live(600);
  node.seconds_until([&] { return node.rate > 300_MiB; });
  node.live(20);
  ASSERT_EQ(node.rate, 300_MiB);
  node.stall = [](Bytes rate) { return rate < 1000_MiB ? 90_pct : 20_pct; };
  EXPECT_LE(node.seconds_to_free(), 30);
}

TEST(DiskCap, AHarmlessDiskIsNotBlamedForAnother) {
  SimulatedNode node = with_a_reader();
  const Target job = Target::of(batch("job", {}));
  const auto other_limit = [&] {
    return value_of(node.decision.plan, job, Knob(Knob::io_read_operations, kSecondDisk));
  };
  node.adjust = [&](Snapshot& snapshot) {
    const std::int64_t reads = std::get<Number>(other_limit().value_or(Number{1000})).count;
    const Flow flow{1_MiB * reads, reads};
    snapshot.node.disks->push_back({.device = kSecondDisk, .names = {"/dev/sdb"}, .flows = {flow, {}}});
    snapshot.pods[0].usage.disks.push_back({kSecondDisk, {flow, {}}});
  };
  node.live(60);
  for (int second = 0; second < 600; ++second, node.step()) ASSERT_FALSE(other_limit()) << second;
  EXPECT_LT(node.rate, 700_MiB);
}

TEST(DiskCap, GoesWhenItDoesNotHelpOrMakesThingsWorse) {
  for (const BasisPoints under_the_limit : {30_pct, 90_pct}) {
    SimulatedNode node = with_a_reader();
    node.stall = [=](Bytes rate) { return rate < 1000_MiB ? under_the_limit : 30_pct; };
    node.seconds_to_limit();
    EXPECT_EQ(node.seconds_to_free(), 5);
    EXPECT_TRUE(node.says("a limit on batch's reads on /dev/sda did not help"));
    for (const int pause : {120, 240, 480}) {
      EXPECT_NEAR(node.seconds_to_limit(), pause, 2);
      EXPECT_EQ(node.seconds_to_free(), 5);
    }
  }
}

TEST(DiskCap, HarmCountsAgainOnceAServiceHasRecoveredFromItsOwn) {
  SimulatedNode node = with_a_reader();
  node.stall = [](Bytes) { return 30_pct; };
  node.live(30);
  node.stall = [](Bytes) { return 2_pct; };
  node.live(60);
  node.stall = [](Bytes rate) { return rate > 600_MiB ? 20_pct : 2_pct; };
  EXPECT_EQ(node.seconds_to_limit(), 2);
}

TEST(DiskCap, AServiceThatIsSlowByItselfCostsBatchLittle) {
  for (unsigned seed = 0; seed < 50; ++seed) {
    SimulatedNode node = with_a_reader();
    std::mt19937 random(seed);
    const std::int64_t level = 300 + 100L * seed;
    std::uniform_int_distribution<std::int64_t> noise(level * 3 / 4, level * 5 / 4);
    node.stall = [&](Bytes) { return BasisPoints{noise(random)}; };
    int longest = 0;
    for (int second = 0, limited = 0; second < 120; ++second) {
      node.step();
      ASSERT_GE(node.rate, 300_MiB) << seed;
      limited = node.is_limited() ? limited + 1 : 0;
      longest = std::max(longest, limited);
    }
    EXPECT_LE(longest, 60) << seed;
  }
}

SimulatedNode with_a_hundred_noisy_services(unsigned seed) {
  SimulatedNode node;
  node.stall = [](Bytes) { return 0_pct; };
  node.adjust = [random = std::mt19937(seed)](Snapshot& snapshot) mutable {
    for (int number = 0; number < 100; ++number) {
      Pod& pod = snapshot.pods.emplace_back(service(fmt::format("web-{:02}", number), 1_MiB));
      pod.usage.io_stall = BasisPoints{std::llround(std::exponential_distribution()(random) * number * 3)};
    }
  };
  return node;
}

TEST(DiskCap, KeepsProtectingOneServiceAmongAHundred) {
  for (unsigned seed = 0; seed < 2; ++seed) {
    SimulatedNode node = with_a_hundred_noisy_services(seed);
    std::mt19937 random(seed);
    std::uniform_int_distribution<std::int64_t> at_full_rate(500, 2500);
    node.stall = [&](Bytes rate) { return 2_pct + share_of(BasisPoints{at_full_rate(random)}, ratio(rate, 1000_MiB)); };
    node.live(10);
    node.appetite = 1000_MiB;
    Bytes read;
    for (int second = 0; second < 300; ++second, node.step()) read += node.rate;
    EXPECT_LE(read / 300, 450_MiB) << seed;
  }
}

TEST(DiskCap, AHundredNoisyServicesLeaveBatchMostOfItsRate) {
  SimulatedNode node = with_a_hundred_noisy_services(1);
  node.appetite = 1000_MiB;
  node.live(120);
  Bytes read;
  for (int second = 0; second < 600; ++second, node.step()) read += node.rate;
  EXPECT_GE(read / 600, 900_MiB);

  node.stall = [](Bytes rate) { return rate > 600_MiB ? 10_pct : 0_pct; };
  node.seconds_to_free();
  EXPECT_LE(node.seconds_to_limit(), 3) << "real harm still stands out";
}

TEST(DiskCap, LeavesAloneWhatCannotBeToBlame) {
  const struct {
    const char* about;
    void (*change)(Snapshot&);
  } rows[] = {
      {"no service runs", [](Snapshot& snapshot) { snapshot.pods.pop_back(); }},
      {"the reader is not batch", [](Snapshot& snapshot) { snapshot.pods[0].pod_class = PodClass::system; }},
      {"the service uses another disk", [](Snapshot& snapshot) { snapshot.pods[1].usage.disks = {{kSecondDisk}}; }},
      {"batch is quiet", [](Snapshot& snapshot) { snapshot.pods[0].usage.disks = {{kFirstDisk, {Flow{1_MiB, 10}}}}; }},
  };
  for (const auto& row : rows) {
    SimulatedNode node = with_a_reader();
    node.adjust = row.change;
    EXPECT_EQ(node.seconds_to_limit(), INT_MAX) << row.about;
  }
}

TEST(DiskCap, SeesHarmThatNoServiceStallsOn) {
  const struct {
    Symptom symptom;
    void (*change)(Snapshot&, bool harmed);
  } rows[] = {
      {Symptom::interrupts, [](Snapshot& snapshot, bool harmed) { snapshot.node.interrupts = harmed ? 4_pct : 0_pct; }},
      {Symptom::cpu_wait,
       [](Snapshot& snapshot, bool harmed) { snapshot.pods[1].usage.cpu_wait = harmed ? 9_pct : 0_pct; }},
      {Symptom::disk_latency,
       [](Snapshot& snapshot, bool harmed) { snapshot.node.disks->at(0).latency = harmed ? 20ms : 1ms; }},
  };
  for (const auto& row : rows) {
    SimulatedNode node;
    node.adjust = [&](Snapshot& snapshot) {
      snapshot.pods[1].usage.io_stall.reset();
      row.change(snapshot, node.rate > 600_MiB);
    };
    node.live(10);
    node.appetite = 1000_MiB;
    node.cpu_appetite = 2000_mcpu;
    ASSERT_EQ(node.seconds_to_limit(), 3);
    ASSERT_EQ(node.decision.plan.limits.size(), 1) << "the CPU cap waits for the disk's";
    EXPECT_EQ(node.decision.plan.limits[0].complaint.symptom, row.symptom);
  }
}

TEST(DiskCap, FollowsAJobToSmallRequests) {
  SimulatedNode node = with_a_reader();
  node.live(5);
  node.request = 16_KiB;
  EXPECT_LE(node.seconds_until([&] { return node.rate >= 250_MiB && node.rate.count / node.request.count > 1000; })
                .value_or(INT_MAX),
            12);
}

TEST(DiskCap, HoldsEachContainerOnCgroupV1AndNoPodThatIsEnding) {
  SimulatedNode node = with_a_reader();
  node.adjust = [](Snapshot& snapshot) {
    snapshot.node.kernel.nested_io = false;
    snapshot.pods[0].containers = {{"a"}, {"b"}};
    snapshot.pods[0].usage.dirty_cache = 64_MiB;
  };
  node.seconds_to_limit();
  ASSERT_EQ(node.decision.plan.writes.size(), 2);
  EXPECT_EQ(to_string(node.decision.plan.writes[1].target), "container/jobs/job/b");
  EXPECT_TRUE(node.says("cgroup v1 cannot limit background writeback"));

  node.adjust = [](Snapshot& snapshot) { snapshot.pods[0].ending = Ending::terminating; };
  node.step();
  EXPECT_TRUE(node.decision.plan.writes.empty());
}

TEST(DiskCap, HasCgroupV1CountADiskAndUsesACostModelThatIsSetUp) {
  SimulatedNode node = with_a_reader();
  node.adjust = [](Snapshot& snapshot) {
    snapshot.node.kubelet = Kubelet{};
    snapshot.node.disks->at(0).is_counted = false;
    snapshot.node.disks->at(0).weighing = Disk::Weighing::cost_model;
  };
  node.step();
  const Plan& plan = node.decision.plan;
  EXPECT_EQ(value_of(plan, Target::best_effort_group(), kReadLimit), Value(Number{4'000'000'000}));
  EXPECT_EQ(value_of(plan, Target::best_effort_group(), Knob(Knob::io_cost_weight, kFirstDisk)), Value(Number{10}));
}

SimulatedNode with_a_computer(std::function<std::optional<Duration>(Millicores)> latency) {
  SimulatedNode node{.latency = std::move(latency)};
  node.live(10);
  node.cpu_appetite = 4000_mcpu;
  return node;
}

TEST(LatencyObjective, BatchGivesWayUntilItIsMet) {
  SimulatedNode node = with_a_computer([](Millicores cpu) { return 5ms + 10us * cpu.count; });
  EXPECT_EQ(node.seconds_to_limit(), 3);
  EXPECT_EQ(node.decision.plan.limits.at(0).complaint.text, "shop/db took 45ms, over its target of 10ms");
  EXPECT_LE(node.seconds_until([&] { return node.cpu <= 500_mcpu; }).value_or(INT_MAX), 20);
  node.live(200);
  int met = 0;
  for (int second = 0; second < 1000; ++second, node.step()) met += node.cpu > 350_mcpu && node.cpu <= 500_mcpu ? 1 : 0;
  EXPECT_GE(met, 950);
}

TEST(LatencyObjective, OneThatIsMissedAnywayOrUnknownCostsBatchNothingForLong) {
  SimulatedNode slow = with_a_computer([](Millicores) { return 5ms; });
  slow.latency = [](Millicores) { return 50ms; };
  slow.seconds_to_limit();
  EXPECT_LE(slow.seconds_to_free(), 8);
  int sample = 0;
  slow.latency = [&](Millicores) { return ++sample % 10 == 0 ? std::nullopt : std::optional<Duration>(50ms); };
  EXPECT_GE(slow.seconds_to_limit(), 120);

  EXPECT_EQ(with_a_computer([](Millicores) { return std::nullopt; }).seconds_to_limit(), INT_MAX);
}

TEST(Forks, AStormIsHarmOnlyIfItIsBatchs) {
  SimulatedNode storm = with_a_computer(nullptr);
  storm.forks_a_core = 1000;
  EXPECT_EQ(storm.seconds_to_limit(), 3);
  storm.live(100);
  EXPECT_EQ(storm.cpu, 1560_mcpu);

  SimulatedNode innocent = with_a_computer(nullptr);
  innocent.adjust = [](Snapshot& snapshot) { snapshot.node.forks = 4000; };
  innocent.seconds_to_limit();
  EXPECT_EQ(innocent.seconds_to_free(), 5);

  SimulatedNode large_build = with_a_computer(nullptr);
  large_build.adjust = [](Snapshot& snapshot) {
    snapshot.node.cpu_capacity = 1000_mcpu * 128;
    snapshot.node.forks = 100 * 128;
  };
  EXPECT_EQ(large_build.seconds_to_limit(), INT_MAX);
}

TEST(Forks, BatchGetsAShareOfTheNodesProcesses) {
  Snapshot snapshot = node_with({batch("job", 1_MiB), service("db", 1_MiB)});
  snapshot.node.most_tasks = 32768;
  const Plan plan = plan_for(snapshot);
  EXPECT_EQ(value_of(plan, Target::best_effort_group(), Knob::process_limit), Value(Number{16384}));
  EXPECT_EQ(value_of(plan, Target::of(snapshot.pods[0]), Knob::process_limit), Value(Number{4096}));
  EXPECT_EQ(value_of(plan, Target::of(snapshot.pods[1]), Knob::process_limit), std::nullopt);
  EXPECT_FALSE(value_of(plan_for(snapshot, policy_of("processes: {enabled: false}")), Target::best_effort_group(),
                        Knob::process_limit));
}

TEST(Merge, TheGreaterProtectionWinsWhetherPersistentOrLeased) {
  const Target pod = Target::of(service("db", {}));
  const auto merged = [&](Bytes persistent, Bytes leased) {
    return merge_all({{.writes = {{pod, Knob::memory_low, persistent}, {pod, Knob::memory_low, 1_MiB}}},
                      {.writes = {{pod, Knob::memory_low, leased, "", Lifetime::leased}}}})
        .writes.at(0);
  };
  EXPECT_EQ(merged(9_MiB, 5_MiB).value, Value(9_MiB));
  EXPECT_EQ(merged(5_MiB, 9_MiB).value, Value(9_MiB));
  EXPECT_EQ(merged(5_MiB, 9_MiB).beneath, Value(5_MiB));
}

}  // namespace
}  // namespace sublet
