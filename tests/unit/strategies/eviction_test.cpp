// The eviction manager and its plugins. reclaim_test.cpp has the plugin for memory pressure.
#include <gtest/gtest.h>

#include <algorithm>

#include "builders.h"
#include "strategies/eviction/manager.h"

namespace sublet::strategies {
namespace {

using Names = std::vector<std::string>;

Pod asking(const std::string& name, Bytes memory, Millicores cpu = {}, std::int32_t priority = 0) {
  Pod pod = batch(name, 1_MiB, priority);
  pod.lent.requests = {cpu, memory};
  pod.grace_period = 30s;
  return pod;
}

template <class Change>
Pod with(Pod pod, Change change) {
  change(pod);
  return pod;
}

Pod critical(Pod pod) {
  pod.priority = kSystemCriticalPriority;
  return pod;
}

// Unless a test says otherwise, 500 MiB and two cores are lendable, and batch may request just that.
class Manager : public testing::Test {
 protected:
  Manager() { set("reclaimedResources", "cpu: {above: 100%}, memory: {above: 100%}"); }

  void set(std::string_view plugin, std::string_view settings) {
    configure(policy, fmt::format("eviction: {{{}: {{{}}}}}", plugin, settings));
  }

  Plan after(Duration time) {
    Plan plan;
    for (const Instant end = snapshot.now + time; true; snapshot.now += std::min<Duration>(5s, end - snapshot.now)) {
      plan = plan_evictions(snapshot, policy, supply, state_);
      if (snapshot.now == end) return plan;
    }
  }

  Plan for_ever(std::vector<Pod> pods) {
    Snapshot steady = snapshot;
    steady.pods = std::move(pods);
    steady.steady = true;
    EvictionState fresh;
    return plan_evictions(steady, policy, supply, fresh);
  }

  void accept(const Plan& plan) {
    for (Pod& pod : snapshot.pods) {
      if (std::ranges::count(plan.evictions, pod.name, &sublet::Eviction::pod) == 0) continue;
      pod.deleting = true;
      pod.ending = Ending::terminating;
    }
  }

  Policy policy;
  Snapshot snapshot = node_with({});
  Plan supply{.lendable = {.at_most = {2000_mcpu, 500_MiB}}};

 private:
  EvictionState state_;
};

TEST_F(Manager, TakesJustTheExcessOfRequests) {
  const struct {
    const char* about;
    std::vector<Pod> pods;
    Names want;
  } rows[] = {
      {"on the threshold", {asking("a", 500_MiB, 2000_mcpu)}, {}},
      {"the smallest that is enough", {asking("a", 400_MiB), asking("b", 150_MiB), asking("c", 50_MiB)}, {"b"}},
      {"two small for one large", {asking("a", 490_MiB), asking("b", 20_MiB), asking("c", 20_MiB)}, {"b", "c"}},
      {"but not to save little", {asking("a", 480_MiB), asking("b", 240_MiB), asking("c", 239_MiB)}, {"a"}},
      {"lowest priority first", {asking("a", 400_MiB, {}, 1), asking("b", 150_MiB, {}, 2)}, {"a"}},
      {"one victim for both resources",
       {asking("a", 60_MiB), asking("b", 100_MiB, 3000_mcpu), asking("c", 390_MiB, 1_mcpu)},
       {"b"}},
      {"not one that requests none of it", {asking("a", 1_MiB), asking("b", {}, 3000_mcpu, 9)}, {"b"}},
      {"a pod that is being deleted is gone",
       {with(asking("a", 100_MiB), [](Pod& pod) { pod.deleting = true; }), asking("b", 500_MiB)},
       {}},
      {"as is one that has been asked for",
       {with(asking("a", 100_MiB), [](Pod& pod) { pod.ending = Ending::terminating; }), asking("b", 500_MiB)},
       {}},
      {"a protected pod counts and stays", {critical(asking("a", 400_MiB)), asking("b", 450_MiB)}, {"b"}},
      {"protected pods alone are too many", {critical(asking("a", 501_MiB)), asking("b", 100_MiB)}, {}},
      {"so are those that a budget holds",
       {with(asking("a", 501_MiB), [](Pod& pod) { pod.eviction = EvictionRequest::refused; }), asking("b", 100_MiB)},
       {}},
      {"one that outlives its grace is passed over",
       {with(asking("a", 100_MiB), [](Pod& pod) { pod.eviction = EvictionRequest::overdue; }), asking("b", 450_MiB)},
       {"b"}},
      {"a policy protects too",
       {with(asking("a", 100_MiB), [](Pod& pod) { pod.overrides.is_protected = true; }), asking("b", 450_MiB)},
       {"b"}},
      {"a claim to be static does not",
       {with(asking("a", 100_MiB), [](Pod& pod) { pod.is_static = true; }), asking("b", 450_MiB)},
       {"a"}},
  };
  for (const auto& row : rows) EXPECT_EQ(evicted(for_ever(row.pods)), row.want) << row.about;
}

TEST_F(Manager, PacedVictimsGoOnToTheLowerLevelAndNoneStartThere) {
  set("reclaimedResources", "memory: {above: 100%, until: 50%}, tolerance: 0s");
  policy.eviction.per_minute = 1;
  snapshot.pods = {asking("a", 200_MiB), asking("b", 200_MiB)};
  EXPECT_TRUE(after(2min).pressures.empty());

  snapshot.pods.push_back(asking("c", 200_MiB));
  const Plan first = after(0s);
  EXPECT_EQ(evicted(first), Names{"a"});
  accept(first);
  const Plan second = after(1min);
  EXPECT_EQ(evicted(second), Names{"b"});
  accept(second);
  EXPECT_TRUE(after(2min).pressures.empty());
}

TEST_F(Manager, WhereServicesMayGoBatchGoesFirst) {
  snapshot.node.memory.front().used = 750_MiB;
  set("memoryUsage", "enabled: true, victims: shared");
  for (const char* order : {"leastWork", "largest", "priority"}) {
    set("memoryUsage", fmt::format("order: {}", order));
    EXPECT_EQ(evicted(for_ever({batch("job", 100_MiB, 5000), service("web", 200_MiB)})), Names{"job"});
  }
}

TEST_F(Manager, StarvationGoesByMeasuredPodsAndSparesAllIfTheProtectedAloneStarve) {
  set("cpuStarvation", "enabled: true");
  set("reclaimedResources", "enabled: false");
  supply.batch_cpu = 100_mcpu;
  const auto running = [](Pod pod) { return with(std::move(pod), [](Pod& each) { each.usage.cpu = 50_mcpu; }); };
  const Pod fresh = with(asking("new", {}, 100_mcpu), [](Pod& pod) { pod.usage.cpu.reset(); });
  EXPECT_EQ(evicted(for_ever({running(asking("a", {}, 900_mcpu)), fresh})), Names{"a"});
  EXPECT_EQ(evicted(for_ever({critical(running(asking("a", {}, 900_mcpu))), fresh})), Names{});
}

TEST_F(Manager, KeepsEachOrder) {
  std::vector pods{asking("large", 300_MiB, 100_mcpu, 2), asking("low", 100_MiB, 100_mcpu, 1),
                   asking("busy", 90_MiB, 100_mcpu, 1), asking("marked", 20_MiB, 100_mcpu, 3)};
  pods[2].usage.cpu = 90_mcpu;
  pods[3].hints.eviction_priority = -1;
  for (const auto& [order, want] : {std::pair{"leastWork", "busy"},
                                    {"largest", "large"},
                                    {"priority", "low"},
                                    {"busiest", "busy"},
                                    {"evictionPriority", "marked"}}) {
    set("reclaimedResources", fmt::format("order: {}", order));
    EXPECT_EQ(evicted(for_ever(pods)), Names{want});
  }
}

TEST_F(Manager, UnknownOrStaleDataEvictsNobodyAndZeroCanBeSkipped) {
  const std::vector pods{asking("a", 600_MiB)};
  supply.lendable.at_most.memory.reset();
  EXPECT_EQ(evicted(for_ever(pods)), Names{});
  supply.lendable.at_most.memory = 0_MiB;
  EXPECT_EQ(evicted(for_ever(pods)), Names{"a"});
  snapshot.current = false;
  EXPECT_EQ(evicted(for_ever(pods)), Names{});
  snapshot.current = true;
  set("reclaimedResources", "memory: {skipAtZero: true}");
  EXPECT_EQ(evicted(for_ever(pods)), Names{});
}

TEST_F(Manager, APolicyThatTakesNoMemoryBackEvictsOnlyWhenAsked) {
  policy.memory.enabled = false;
  EXPECT_EQ(evicted(for_ever({asking("a", 600_MiB)})), Names{});
  set("reclaimedResources", "enabled: true");
  EXPECT_EQ(evicted(for_ever({asking("a", 600_MiB)})), Names{"a"});
}

TEST_F(Manager, TheToleranceStartsAgainAfterAnyBreak) {
  snapshot.pods = {asking("a", 600_MiB)};
  const std::function<void()> breaks[] = {
      [&] { supply.lendable.at_most.memory = 600_MiB; },
      [&] { supply.lendable.at_most.memory.reset(); },
      [&] { snapshot.current = false; },
      [&] { snapshot.now += 31s; },
  };
  for (const auto& interrupt : breaks) {
    const Plan waiting = after(299s);
    EXPECT_EQ(evicted(waiting), Names{});
    EXPECT_FALSE(waiting.pressures.at(0).acts);
    EXPECT_TRUE(waiting.pressed_by.empty());
    interrupt();
    EXPECT_EQ(evicted(after(0s)), Names{});
    supply.lendable.at_most.memory = 500_MiB;
    snapshot.current = true;
  }
  EXPECT_EQ(evicted(after(5min)), Names{"a"});
}

TEST_F(Manager, ASpikeOfCpuEvictsNobodyWhateverTheTolerance) {
  set("reclaimedResources", "tolerance: 0s");
  snapshot.pods = {asking("a", {}, 2001_mcpu)};
  EXPECT_EQ(evicted(after(59s)), Names{});
  EXPECT_EQ(evicted(after(1s)), Names{"a"});
}

TEST_F(Manager, AnEvictionIsWithdrawnWithThePressureAndTheConditionLingers) {
  snapshot.pods = {asking("a", 600_MiB)};
  EXPECT_EQ(evicted(after(5min)), Names{"a"});
  snapshot.pods[0].eviction = EvictionRequest::unanswered;
  EXPECT_EQ(evicted(after(2s)), Names{"a"});
  supply.lendable.at_most.memory = 600_MiB;
  const Plan plan = after(1min);
  EXPECT_EQ(evicted(plan), Names{});
  EXPECT_EQ(plan.pressed_by, Names{"reclaimed-resources"});
  EXPECT_TRUE(after(1s).pressed_by.empty());
}

TEST_F(Manager, SoftThresholdsKeepToTheRateAndHardOnesDoNot) {
  for (const char* name : {"a", "b", "c", "d", "e"}) snapshot.pods.push_back(asking(name, 600_MiB));
  policy.eviction.per_minute = 2;
  const Plan first = after(5min);
  EXPECT_EQ(evicted(first), (Names{"a", "b"}));
  EXPECT_EQ(first.skips.at(0).reason, "its eviction by reclaimed-resources waits: the limit is 2 a minute");
  accept(first);
  EXPECT_EQ(evicted(after(59s)), Names{});
  EXPECT_EQ(evicted(after(1s)), (Names{"c", "d"}));
  set("reclaimedResources", "severity: hard");
  EXPECT_EQ(evicted(after(1s)), (Names{"c", "d", "e"}));
}

TEST_F(Manager, AnOwnersPodsGoOneAtATimeAndNoOtherTakesTheirPlace) {
  snapshot.pods = {asking("a", 300_MiB), asking("b", 300_MiB), asking("c", 500_MiB, {}, 1)};
  snapshot.pods[0].owner = snapshot.pods[1].owner = "job";
  const Plan first = after(5min);
  EXPECT_EQ(evicted(first), Names{"a"});
  accept(first);
  EXPECT_EQ(evicted(after(29s)), Names{});
  EXPECT_EQ(evicted(after(1s)), Names{"b"});
}

TEST_F(Manager, ARefusalHoldsUpNobody) {
  snapshot.pods = {asking("a", 300_MiB), asking("b", 300_MiB)};
  policy.eviction.per_minute = 1;
  EXPECT_EQ(evicted(after(5min)), Names{"a"});
  snapshot.pods[0].eviction = EvictionRequest::refused;
  EXPECT_EQ(evicted(after(1s)), Names{"b"});
}

TEST_F(Manager, APluginPausesAfterEvicting) {
  set("reclaimedResources", "severity: hard, tolerance: 0s, pause: 20s");
  snapshot.pods = {asking("a", 600_MiB), asking("b", 600_MiB)};
  const Plan first = after(0s);
  EXPECT_EQ(evicted(first), (Names{"a", "b"}));
  accept(first);
  snapshot.pods.push_back(asking("c", 600_MiB));
  EXPECT_EQ(evicted(after(19s)), Names{});
  EXPECT_EQ(evicted(after(1s)), Names{"c"});
}

TEST_F(Manager, APluginInDryRunFreesNothingForTheOthers) {
  set("memoryPressure", "dryRun: true");
  snapshot.node.memory[0].used = 990_MiB;
  const Plan plan = for_ever({with(asking("a", 600_MiB), [](Pod& pod) { pod.usage.memory = 500_MiB; })});
  EXPECT_EQ(plan.dry_run_evictions.at(0).plugin, "memory-pressure");
  EXPECT_EQ(plan.evictions.at(0).plugin, "reclaimed-resources");
  EXPECT_EQ(plan.pressed_by, Names{"reclaimed-resources"});
}

TEST_F(Manager, OnlyTheKernelsBrinkOverrulesToleranceAndProtection) {
  set("memoryPressure", "tolerance: 1h");
  snapshot = node_with({critical(batch("a", 950_MiB))});
  EXPECT_EQ(evicted(after(2h)), Names{});
  snapshot = node_with({critical(batch("a", 100_MiB))});
  after(0s);
  snapshot = node_with({critical(batch("a", 980_MiB))});
  EXPECT_TRUE(after(0s).evictions.at(0).urgent);
}

TEST_F(Manager, GraceFollowsItsRule) {
  const struct {
    const char* rule;
    Duration stated;
    std::optional<Duration> of_pod_policy;
    Duration want;
  } rows[] = {
      {"atMost", 60s, {}, 30s},  {"atMost", 5s, {}, 5s},   {"atMost", 5s, 20s, 20s},
      {"exactly", 60s, {}, 60s}, {"podsOwn", 5s, {}, 30s},
  };
  for (const auto& row : rows) {
    set("reclaimedResources", fmt::format("graceRule: {}, gracePeriod: {}", row.rule, to_string(row.stated)));
    Pod pod = asking("a", 600_MiB);
    pod.overrides.longest_grace = row.of_pod_policy;
    EXPECT_EQ(for_ever({pod}).evictions.at(0).grace_period, row.want) << &row - rows;
  }
}

using Plugins = Manager;

TEST_F(Plugins, UsageCanBeRoundedToWholePercents) {
  set("batchMemoryUsage", "enabled: true, order: priority");
  const std::vector pods{batch("a", 21_MiB), batch("b", 10_MiB), service("web", 600_MiB)};
  snapshot.node.memory[0].used = 699_MiB;
  EXPECT_EQ(evicted(for_ever(pods)), Names{});
  snapshot.node.memory[0].used = 709_MiB;
  EXPECT_EQ(evicted(for_ever(pods)), (Names{"a", "b"}));
  set("batchMemoryUsage", "wholePercents: true");
  EXPECT_EQ(evicted(for_ever(pods)), Names{"a"});
}

TEST_F(Plugins, AServiceGoesOnlyIfItOptsInAndAPodOptsOutOnlyIfThePolicyLets) {
  set("cpuUsage", "enabled: true, highestPriority: 7999");
  snapshot.node.cpu_used = 4000_mcpu;
  std::vector pods{service("mid", 1_MiB), service("prod", 1_MiB), service("silent", 1_MiB)};
  for (Pod& pod : pods) pod.usage.cpu = 100_mcpu;
  pods[0].priority = pods[2].priority = 7000;
  pods[0].hints.opts_in = pods[1].hints.opts_in = true;
  pods[0].hints.evictors = Names{"MemoryEvict"};
  EXPECT_EQ(evicted(for_ever(pods)), Names{"mid"});
  policy.eviction.reads_annotations = true;
  EXPECT_EQ(evicted(for_ever(pods)), Names{});
  pods[0].hints.evictors->emplace_back("CPUEvict");
  EXPECT_EQ(evicted(for_ever(pods)), Names{"mid"});
}

TEST_F(Plugins, StarvedBatchIsThinnedOut) {
  set("reclaimedResources", "enabled: false");
  set("cpuStarvation", "enabled: true, at: 20%, until: 40%");
  std::vector<Pod> pods;
  for (const char* name : {"a", "b", "c", "d", "e"}) pods.push_back(asking(name, {}, 1000_mcpu));
  for (Pod& pod : pods) pod.usage.cpu = 200_mcpu;
  snapshot.node.cpu_used = 3999_mcpu;
  EXPECT_EQ(evicted(for_ever(pods)), Names{}) << "it can get 1001m of 5000m";
  snapshot.node.cpu_used = 4000_mcpu;
  EXPECT_EQ(evicted(for_ever(pods)), (Names{"a", "b", "c"})) << "a core carries 2500m";
  set("cpuStarvation", "evict: shortfall");
  EXPECT_EQ(evicted(for_ever(pods)), Names{"a"}) << "it is a core short of 2000m";
  supply.batch_cpu = 1000_mcpu;
  pods[0].usage.cpu = 99_mcpu;
  EXPECT_EQ(evicted(for_ever(pods)), Names{}) << "it does not use what it has";
  supply.batch_cpu.reset();
  pods[0].usage.cpu.reset();
  EXPECT_EQ(evicted(for_ever(pods)), Names{}) << "a new pod may be using its request";
}

TEST_F(Plugins, OveruseIsOfTheRequestWithoutCache) {
  set("rssOveruse", "enabled: true");
  std::vector pods{asking("over", 100_MiB), asking("within", 100_MiB),     batch("unbounded", 300_MiB),
                   service("web", 106_MiB), service("dedicated", 106_MiB), service("partly", 106_MiB)};
  pods[0].usage.memory = 106_MiB;
  pods[0].hints.tolerated_overuse = 200_pct;
  pods[1].usage = {.memory = 105_MiB, .cache = 500_MiB};
  pods[3].reserved.memory = pods[4].reserved.memory = pods[5].reserved.memory = 100_MiB;
  pods[4].hints.qos_annotation = KoordinatorQos::exclusive;
  pods[5].all_request_memory = false;
  EXPECT_EQ(evicted(for_ever(pods)), Names{"over"});
  EXPECT_TRUE(for_ever(pods).pressed_by.empty());
  set("rssOveruse", "victims: shared");
  policy.eviction.reads_annotations = true;
  EXPECT_EQ(evicted(for_ever(pods)), Names{"web"});
}

TEST_F(Plugins, TheWatermarkTakesNoCacheForUse) {
  set("memoryWatermark", "enabled: true");
  snapshot.node.memory_watermark = 10_MiB;
  const struct {
    Bytes used;
    Bytes free;
    Bytes minimum;
    Names want;
  } rows[] = {
      {300_MiB, 1_MiB, 200_MiB, {}}, {800_MiB, 200_MiB, 200_MiB, {}},    {850_MiB, 150_MiB, 200_MiB, {"large"}},
      {999_MiB, 10_MiB, 0_MiB, {}},  {901_MiB, 9_MiB, 0_MiB, {"small"}},
  };
  policy.memory.enabled = false;
  for (const auto& row : rows) {
    set("memoryWatermark", fmt::format("minimum: {}", row.minimum.count));
    snapshot.node.memory = {{.capacity = 1000_MiB, .used = row.used, .free = row.free}};
    EXPECT_EQ(evicted(for_ever({batch("large", 200_MiB), batch("small", 20_MiB)})), row.want) << &row - rows;
  }
}

TEST_F(Plugins, AStallCountsOnlyWhereEvictionCouldEndIt) {
  set("memoryStall", "enabled: true");
  std::vector pods{batch("a", 200_MiB), service("web", 100_MiB)};
  pods[1].usage.memory_stall = 10_pct;
  snapshot.node.memory = {{.capacity = 1000_MiB, .used = 300_MiB, .cache = 600_MiB}};
  EXPECT_EQ(evicted(for_ever(pods)), Names{}) << "there is room";
  snapshot.node.memory[0].cache = 690_MiB;
  EXPECT_EQ(evicted(for_ever(pods)), Names{"a"});
  pods[1].limits.memory = 100_MiB;
  EXPECT_EQ(evicted(for_ever(pods)), Names{}) << "it is at its own limit";
}

}  // namespace
}  // namespace sublet::strategies
