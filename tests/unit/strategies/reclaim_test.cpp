#include <gtest/gtest.h>

#include "builders.h"
#include "strategies/eviction/manager.h"

namespace sublet::strategies {
namespace {

using Names = std::vector<std::string>;

Pod ending(Pod pod, Ending how) {
  pod.ending = how;
  return pod;
}

Plan once(std::string_view strategy, const Snapshot& snapshot) {
  StrategyState state;
  return propose(strategy, snapshot, {}, state);
}

TEST(Lending, IsCapacityLessMarginSystemAndServices) {
  Snapshot snapshot = node_with({batch("a", 300_MiB), service("new", 0_MiB), service("web", 200_MiB)});
  snapshot.pods[0].usage.cpu = 2000_mcpu;
  snapshot.pods[1].usage = {};
  snapshot.pods[1].reserved = {500_mcpu, 100_MiB};
  snapshot.pods[2].usage.cpu = 600_mcpu;
  snapshot.pods[2].reserved = {3000_mcpu, 900_MiB};
  snapshot.node.cpu_used = 2900_mcpu;
  snapshot.node.memory[0].reserved = 50_MiB;
  snapshot.steady = true;
  const Lendable lendable = once("lending", snapshot).lendable;
  EXPECT_EQ(lendable.cpu, 2200_mcpu);   // 4000 - 400 - 300 - 500 - 600
  EXPECT_EQ(lendable.memory, 450_MiB);  // 1000 - 200 - 50 - 100 - 200
}

TEST(Lending, UnknownUseLendsNothingAndEvictsNobody) {
  Snapshot snapshot = node_with({batch("a", 999_MiB)});
  snapshot.node.memory[0].used.reset();
  const Plan plan = once("lending", snapshot);
  EXPECT_EQ(plan.lendable.cpu, 0_mcpu);
  EXPECT_EQ(plan.lendable.memory, 0_MiB);
  EXPECT_EQ(plan.skips.size(), 2);
  EXPECT_EQ(evicted(once("eviction", snapshot)), Names{});
}

TEST(MemoryEviction, EndsTheFewest) {
  const struct {
    const char* about;
    std::vector<Pod> pods;
    Names want;
  } rows[] = {
      {"below the threshold", {batch("a", 899_MiB)}, {}},
      {"on it", {batch("a", 900_MiB)}, {"a"}},
      {"the smallest that is enough",
       {batch("a", 500_MiB), batch("b", 60_MiB), batch("c", 20_MiB), service("s", 360_MiB)},
       {"b"}},
      {"largest first when none is",
       {batch("a", 15_MiB), batch("b", 40_MiB), batch("c", 30_MiB), service("s", 855_MiB)},
       {"b", "a"}},
      {"lowest priority first", {batch("a", 60_MiB, 5), batch("b", 500_MiB, 1), service("s", 380_MiB)}, {"b"}},
      {"but not for nothing", {batch("a", 500_MiB, 5), batch("b", 10_MiB, 1), service("s", 430_MiB)}, {"a"}},
      {"a tie goes by name", {batch("b", 100_MiB), batch("a", 100_MiB), service("s", 740_MiB)}, {"a"}},
      {"terminating counts as freed", {ending(batch("a", 100_MiB), Ending::terminating), batch("b", 840_MiB)}, {}},
      {"stuck does not", {ending(batch("a", 100_MiB), Ending::stuck), batch("b", 840_MiB)}, {"b"}},
      {"at the brink, the terminating pod is killed",
       {ending(batch("a", 800_MiB), Ending::terminating), batch("b", 180_MiB)},
       {"a"}},
      {"and only once", {ending(batch("a", 800_MiB), Ending::killed), batch("b", 180_MiB)}, {}},
      {"a crumb is left", {batch("a", 500_KiB), service("s", 950_MiB)}, {}},
      {"never a service", {service("s", 999_MiB)}, {}},
  };
  for (const auto& row : rows) EXPECT_EQ(evicted(once("eviction", node_with(row.pods))), row.want) << row.about;
}

TEST(MemoryEviction, GivesGraceUnlessTheKernelIsAboutToAct) {
  const struct {
    Bytes used;
    Bytes growth;
    std::optional<Duration> own_grace;
    Duration want;
  } rows[] = {
      {920_MiB, 0_MiB, std::nullopt, 10s}, {920_MiB, 0_MiB, 3s, 3s},    {920_MiB, 0_MiB, 60s, 10s},
      {920_MiB, 150_MiB, 60s, 10s},        {920_MiB, 160_MiB, 60s, 0s}, {970_MiB, 0_MiB, 60s, 0s},
  };
  for (const auto& row : rows) {
    Snapshot snapshot = node_with({batch("a", row.used)});
    snapshot.pods[0].grace_period = row.own_grace;
    snapshot.node.memory[0].growth_per_second = row.growth;
    EXPECT_EQ(once("eviction", snapshot).evictions.at(0).grace_period, row.want) << row.used << ' ' << row.growth;
  }
}

TEST(MemoryEviction, InASurgeSparesAJobThatTheGrowthWouldOutrun) {
  Snapshot snapshot = node_with({batch("large", 700_MiB), batch("small", 30_MiB), service("s", 175_MiB)});
  snapshot.node.memory[0].growth_per_second = 500_MiB;
  EXPECT_EQ(evicted(once("eviction", snapshot)), Names{"large"});
}

TEST(MemoryEviction, AFullPoolCostsOnlyItsOwnPodsAndRelievesTheMachineToo) {
  Snapshot snapshot = node_with({batch("inside", 380_MiB), batch("outside", 60_MiB), service("s", 480_MiB)});
  snapshot.pods[0].memory_scope = MemoryScope::pool;
  snapshot.node.memory.push_back({.scope = MemoryScope::pool, .capacity = 400_MiB, .used = 380_MiB});
  EXPECT_EQ(evicted(once("eviction", snapshot)), Names{"inside"});
}

TEST(LimitEviction, TakesOnlyAPodWellPastItsLimit) {
  Snapshot snapshot = node_with({batch("at", 101_MiB), batch("past", 200_MiB), batch("unmeasured", 0_MiB)});
  snapshot.pods[2].usage = {};
  for (Pod& pod : snapshot.pods) pod.lent.limits.memory = 100_MiB;
  EXPECT_EQ(evicted(once("eviction", snapshot)), Names{"past"});
}

TEST(CacheReclaim, DropsWhatTheKubeletWouldCountAgainstTheNode) {
  Snapshot snapshot = node_with({batch("reader", 0_MiB), service("s", 500_MiB)});
  snapshot.pods[0].usage = {.memory = 0_MiB, .cache = 350_MiB, .hot_cache = 350_MiB};
  snapshot.node.memory[0].cache = snapshot.node.memory[0].hot_cache = 350_MiB;
  EXPECT_TRUE(once("memory.cacheReclaim", snapshot).reclaims.empty());
  snapshot.node.memory[0].kubelet_threshold = 100_MiB;
  EXPECT_EQ(once("memory.cacheReclaim", snapshot).reclaims.at(0).amount, 45_MiB);
}

TEST(CacheReclaim, WaitsUntilSomebodyWantsTheRoom) {
  StrategyState state;
  const auto reclaims = [&](Bytes service_use, BasisPoints stall = 0_pct) {
    std::vector pods{batch("small", 0_MiB), batch("large", 0_MiB), service("s", service_use)};
    pods[0].usage.cache = 100_MiB;
    pods[1].usage.cache = 600_MiB;
    pods[2].usage.memory_stall = stall;
    return propose("memory.cacheReclaim", node_with(pods), {}, state).reclaims;
  };
  EXPECT_TRUE(reclaims(200_MiB, 0_pct).empty());
  EXPECT_TRUE(reclaims(205_MiB).empty());
  const auto grown = reclaims(210_MiB);
  ASSERT_EQ(grown.size(), 1);
  EXPECT_EQ(grown[0].target.pod.name, "large");
  EXPECT_EQ(grown[0].amount, 50_MiB);
  EXPECT_TRUE(reclaims(210_MiB).empty());

  state = {};
  EXPECT_TRUE(reclaims(120_MiB, 60_pct).empty()) << "a stall can be at a service's own limit";
  state.working_sets.claims["s"].episode.emplace(CacheClaim::Episode{});
  EXPECT_EQ(reclaims(120_MiB).at(0).amount, 20_MiB);
  EXPECT_TRUE(reclaims(120_MiB).empty()) << "at most once a second";
}

// The ceiling of a job beside a service of 400 MiB.
class Hold : public testing::Test {
 protected:
  std::optional<Value> at(Duration time, Bytes use, Ending how = Ending::no) {
    Snapshot snapshot = node_with({ending(batch("a", use), how), service("s", 400_MiB)});
    snapshot.now += time;
    snapshot.node.kernel.memory_high = knob == Knob::memory_high;
    return value_of(propose("memory.hold", snapshot, {}, state_), Target::of(snapshot.pods[0]), knob);
  }

  Knob knob = Knob::memory_high;

 private:
  StrategyState state_;
};

TEST_F(Hold, KeepsItsFirstCeilingForABoundedTime) {
  EXPECT_EQ(at(0s, 449_MiB), std::nullopt);
  EXPECT_EQ(at(0s, 450_MiB), Value{460_MiB});
  EXPECT_EQ(at(1s, 455_MiB), Value{460_MiB});
  EXPECT_EQ(at(29s, 431_MiB), Value{460_MiB});
  EXPECT_EQ(at(30s, 455_MiB), std::nullopt);
  EXPECT_EQ(at(31s, 429_MiB), std::nullopt);
  EXPECT_EQ(at(32s, 455_MiB), Value{465_MiB});
}

TEST_F(Hold, LetsAStalledJobThroughAndADipDoesNotStartItAgain) {
  EXPECT_EQ(at(0s, 450_MiB), Value{460_MiB});
  EXPECT_EQ(at(5s, 460_MiB), Value{460_MiB});
  EXPECT_EQ(at(6s, 461_MiB), std::nullopt);
  EXPECT_EQ(at(7s, 400_MiB), std::nullopt);
  EXPECT_EQ(at(8s, 450_MiB), std::nullopt);
  EXPECT_EQ(at(6min, 400_MiB), std::nullopt);
  EXPECT_EQ(at(7min, 450_MiB), Value{460_MiB});
}

TEST_F(Hold, AddsUpStallsThatDipsCutShort) {
  for (const Duration start : {0s, 1s}) {
    EXPECT_EQ(at(start, 450_MiB), Value{460_MiB});
    EXPECT_EQ(at(start + 100ms, 460_MiB), Value{460_MiB});
    EXPECT_EQ(at(start + 700ms, 400_MiB), std::nullopt);
  }
  EXPECT_EQ(at(2s, 450_MiB), std::nullopt);
}

TEST_F(Hold, KeepsAVictimToTheEndWithRoomToSaveItsWork) {
  at(0s, 450_MiB);
  EXPECT_EQ(at(29s, 460_MiB, Ending::terminating), Value{470_MiB});
  EXPECT_EQ(at(38s, 471_MiB, Ending::terminating), Value{470_MiB});
}

TEST_F(Hold, OnV1SlowsAVictimOnlyIfItGoesOnGrowing) {
  knob = Knob::cpu_limit;
  at(0s, 450_MiB);
  EXPECT_EQ(at(1s, 500_MiB, Ending::terminating), std::nullopt);
  EXPECT_EQ(at(2s, 511_MiB, Ending::terminating), Value{10_mcpu});
  EXPECT_EQ(at(9s, 511_MiB, Ending::terminating), Value{10_mcpu});
}

TEST(MemoryHold, CacheStallsAJobOnlyIfItIsReadAgain) {
  for (const Bytes refaults : {0_MiB, 1_MiB}) {
    Snapshot snapshot = node_with({batch("a", 450_MiB), service("s", 400_MiB)});
    snapshot.pods[0].usage.cache = 10_MiB;
    snapshot.pods[0].usage.refaults = refaults;
    StrategyState state;
    propose("memory.hold", snapshot, {}, state);
    snapshot.now += 2s;
    EXPECT_EQ(propose("memory.hold", snapshot, {}, state).writes.empty(), refaults > Bytes{});
  }
}

TEST(MemoryHold, OnV1SlowsOnlyAPodThatGrows) {
  StrategyState state;
  const auto plan_at = [&](Bytes growing) {
    Snapshot snapshot = node_with({batch("growing", growing), batch("still", 400_MiB)});
    snapshot.node.kernel.memory_high = false;
    return propose("memory.hold", snapshot, {}, state);
  };
  EXPECT_TRUE(plan_at(450_MiB).writes.empty());
  const Plan plan = plan_at(456_MiB);
  ASSERT_EQ(plan.writes.size(), 1);
  EXPECT_EQ(value_of(plan, Target::of(batch("growing", 0_MiB)), Knob::cpu_limit), Value{10_mcpu});
  EXPECT_TRUE(plan.skips.at(0).reason.contains("replaced by"));
}

}  // namespace
}  // namespace sublet::strategies
