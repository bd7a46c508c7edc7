// Who is ended when memory runs short over time.
#include <gtest/gtest.h>

#include <algorithm>

#include "builders.h"
#include "properties.h"

namespace sublet {
namespace {

using Victims = std::vector<std::string>;

Pod worked(Pod pod, Duration cpu_time) {
  pod.usage.cpu_time = cpu_time;
  return pod;
}

std::vector<Pod> small_jobs_and(std::vector<Pod> pods) {
  for (int index = 0; index < 10; ++index) pods.push_back(batch(fmt::format("small-{}", index), 17_MiB));
  return pods;
}

// The pod named `grower` gains a MiB a round, up to `size`. Victims are gone by the next round.
Victims victims_as_it_grows(std::vector<Pod> pods, const std::string& grower, Bytes size, Duration round) {
  Victims victims;
  StrategyState state;
  for (Duration time{};; time += round) {
    Snapshot snapshot = node_with(pods);
    snapshot.now += time;
    strategies::Decision decision = strategies::decide(snapshot, Policy{}, std::move(state));
    state = std::move(decision.state);
    for (const std::string& name : evicted(decision.plan)) {
      victims.push_back(name);
      std::erase_if(pods, [&](const Pod& pod) { return pod.uid == name; });
    }
    const auto pod = std::ranges::find(pods, grower, &Pod::uid);
    if (pod == pods.end() || pod->usage.memory >= size) return victims;
    *pod->usage.memory += 1_MiB;
  }
}

TEST(SlowGrowth, CostsTheLargeJobThatHasToGoAnywayAtAnyRate) {
  for (const Duration round : std::initializer_list<Duration>{1ms, 30ms, 1s, 5s}) {
    const auto pods = small_jobs_and({batch("large", 600_MiB), service("web", 0_MiB)});
    EXPECT_EQ(victims_as_it_grows(pods, "web", 400_MiB, round), Victims{"large"}) << round.count();
  }
}

TEST(SlowGrowth, OnboardedPodsRankWithOtherBatch) {
  std::vector pods = small_jobs_and({batch("large", 600_MiB), service("web", 0_MiB)});
  for (Pod& pod : pods) pod.priority = pod.uid.starts_with("small") ? -5 : 0;
  EXPECT_EQ(victims_as_it_grows(pods, "web", 400_MiB, 30ms), Victims{"large"});
}

TEST(SlowGrowth, CostsTheJobThatHasDoneTheLeast) {
  const std::vector pods{worked(batch("old", 200_MiB), 3h), worked(batch("new", 300_MiB), 1min), service("web", 0_MiB)};
  EXPECT_EQ(victims_as_it_grows(pods, "web", 450_MiB, 30ms), Victims{"new"});
}

TEST(SlowGrowth, ALeakCostsOnlyTheJobThatLeaksWhateverItsWorkAndPriority) {
  for (const Duration round : std::initializer_list<Duration>{1ms, 100ms, 5s}) {
    const auto pods = small_jobs_and({worked(batch("leaker", 600_MiB, 100), 10h)});
    EXPECT_EQ(victims_as_it_grows(pods, "leaker", 2000_MiB, round), Victims{"leaker"}) << round.count();
  }
}

TEST(SlowGrowth, ALeakOfHoursIsToldFromAServiceThatSwingsFaster) {
  std::vector pods = small_jobs_and({worked(batch("leaker", 400_MiB), 10h), service("web", 0_MiB)});
  StrategyState state;
  Victims victims;
  for (int round = 0; victims.empty(); ++round) {
    *pods[0].usage.memory += 50_KiB;
    pods[1].usage.memory = 200_MiB + 1_MiB * (round % 7);
    Snapshot snapshot = node_with(pods);
    snapshot.now += 5s * round;
    const strategies::Decision decision = strategies::decide(snapshot, Policy{}, state);
    state = decision.state;
    victims = evicted(decision.plan);
  }
  EXPECT_EQ(victims, Victims{"leaker"});
}

TEST(SlowGrowth, AJobThatGrowsIntoItsRequestIsJudgedByItsWork) {
  std::vector pods{worked(batch("grower", 300_MiB), 10h), batch("new", 400_MiB)};
  pods[0].lent.requests.memory = 700_MiB;
  EXPECT_EQ(victims_as_it_grows(pods, "grower", 650_MiB, 100ms), Victims{"new"});
  pods = small_jobs_and({batch("grower", 600_MiB)});
  pods[0].lent.requests.memory = 950_MiB;
  EXPECT_EQ(victims_as_it_grows(pods, "grower", 950_MiB, 100ms), Victims{"grower"});
  pods[0].usage.cpu_time = 10h;
  pods[0].lent.requests.memory = 2000_MiB;  // It could never have that.
  EXPECT_EQ(victims_as_it_grows(pods, "grower", 2000_MiB, 100ms), Victims{"grower"});
}

TEST(SlowGrowth, NoJobIsEndedForGrowthThatNeverComes) {
  check([] {
    std::vector<Pod> pods{service("web", 0_MiB)};
    Bytes left;
    for (std::int64_t count = 1 + below(8); count > 0; --count) {
      pods.push_back(worked(batch(std::to_string(count), 10_MiB * (1 + below(10))), 1min * below(100)));
      left += *pods.back().usage.memory;
    }
    const Bytes size = 890_MiB - left + 1_MiB * below(20);
    pods.front().usage.memory = size - 12_MiB;
    RC_ASSERT(victims_as_it_grows(pods, "web", size, 50ms).empty() == (left + size < 900_MiB));
  });
}

TEST(Overdue, APodPastItsGraceIsKilledBeforeAHealthyOneIsAsked) {
  Snapshot snapshot =
      node_with({batch("healthy", 30_MiB), worked(batch("stuck", 400_MiB), 10h), service("web", 480_MiB)});
  snapshot.pods[1].deleting = true;
  snapshot.pods[1].eviction = EvictionRequest::overdue;
  const Plan plan = plan_for(snapshot);
  ASSERT_EQ(evicted(plan), Victims{"stuck"});
  EXPECT_TRUE(plan.evictions[0].urgent);
}

TEST(LeftBehind, CostsAJobOnlyWhereThatHelps) {
  const struct {
    const char* about;
    Bytes left_behind;
    Bytes of_service;
    Victims want;
  } rows[] = {
      {"one job is enough", 700_MiB, 150_MiB, {"a"}},
      {"all of them would not be", 700_MiB, 205_MiB, {}},
      {"but one keeps it from the kernel", 700_MiB, 225_MiB, {"a"}},
      {"services that fill the node get all there is", 0_MiB, 905_MiB, {"a", "b"}},
  };
  for (const auto& row : rows) {
    Snapshot snapshot = node_with({batch("a", 25_MiB), batch("b", 25_MiB), service("web", row.of_service)});
    snapshot.node.left_behind = row.left_behind;
    *snapshot.node.memory[0].used += row.left_behind;
    EXPECT_EQ(evicted(plan_for(snapshot)), row.want) << row.about;
  }
}

TEST(KubeletThreshold, CacheThatItCountsCutsTheGraceShort) {
  Snapshot snapshot = node_with({batch("job", 100_MiB), service("web", 720_MiB)});
  snapshot.node.memory[0].kubelet_threshold = 100_MiB;
  snapshot.node.memory[0].hot_cache = 70_MiB;
  EXPECT_FALSE(plan_for(snapshot).evictions.at(0).urgent);
  snapshot.node.memory[0].hot_cache = 71_MiB;
  EXPECT_TRUE(plan_for(snapshot).evictions.at(0).urgent);
}

TEST(KubeletThreshold, TheCacheOfServicesCostsAJobAndThatOfBatchDoesNot) {
  Snapshot snapshot = node_with({batch("job", 200_MiB), service("web", 450_MiB)});
  snapshot.node.memory[0].kubelet_threshold = 100_MiB;
  snapshot.node.memory[0].hot_cache = 223_MiB;
  EXPECT_EQ(evicted(plan_for(snapshot)), Victims{});
  snapshot.node.memory[0].hot_cache = 224_MiB;
  EXPECT_FALSE(plan_for(snapshot).evictions.at(0).urgent);
  snapshot.pods[0].usage.hot_cache = 100_MiB;
  EXPECT_EQ(evicted(plan_for(snapshot)), Victims{});
}

TEST(KubeletThreshold, EveryStepComesBeforeIt) {
  for (const Bytes threshold : {50_MiB, 100_MiB, 300_MiB}) {
    const Bytes line = 1000_MiB - threshold;
    const auto plan_at = [&](BasisPoints share) {
      Snapshot snapshot = node_with({batch("job", 100_MiB), service("web", share_of(line, share) - 100_MiB)});
      snapshot.node.memory[0].kubelet_threshold = threshold;
      snapshot.steady = true;
      return plan_for(snapshot);
    };
    EXPECT_EQ(plan_at(80_pct).lendable.memory, 100_MiB);
    EXPECT_EQ(evicted(plan_at(89_pct)), Victims{});
    EXPECT_FALSE(plan_at(90_pct).evictions.at(0).urgent);
    EXPECT_TRUE(plan_at(97_pct).evictions.at(0).reason.contains("the kubelet is about to evict"));
  }
}

}  // namespace
}  // namespace sublet
