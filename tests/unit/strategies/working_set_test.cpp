// A service's page cache, on a simulated node of 1000 MiB that is sampled once a second.
#include <gtest/gtest.h>

#include "builders.h"
#include "strategies/memory/working_sets.h"

namespace sublet {
namespace {

// The service goes round `working_set`, and has whatever batch leaves of the memory. Batch fills its limit with cache.
struct CachingNode {
  Bytes working_set;
  std::vector<Bytes> jobs{10_MiB};  // Their memory.
  std::function<void(Pod&)> adjust = [](Pod&) {};
  Policy policy{.lending = {.warm_up = 0s}};
  KernelFeatures kernel;

  Snapshot snapshot;
  strategies::Decision decision;
  int evictions = 0;

  [[nodiscard]] Bytes limit() const {
    const auto value = [&](Knob knob) {
      return std::get<Bytes>(value_of(decision.plan, Target::best_effort_group(), knob).value_or(950_MiB));
    };
    return std::min(value(Knob::memory_limit), value(Knob::memory_high));
  }
  [[nodiscard]] const Usage& usage() const { return snapshot.pods.back().usage; }

  void step() {
    std::vector<Pod> pods;
    Bytes cache_of_batch = jobs.empty() ? Bytes{} : limit();
    for (const Bytes memory : jobs) {
      pods.push_back(batch(fmt::format("job-{}", jobs.size() - pods.size()), memory));
      pods.back().qos_class = QosClass::best_effort;
      cache_of_batch -= memory;
    }
    if (!pods.empty()) pods[0].usage.cache = cache_of_batch;
    Pod& db = pods.emplace_back(service("db", 20_MiB));
    db.qos_class = QosClass::burstable;
    db.usage.cache = std::min(working_set, 980_MiB - (jobs.empty() ? Bytes{} : limit()));
    db.usage.refaults = db.usage.cache < working_set ? 50_MiB : 0_MiB;
    adjust(db);

    const Instant now = std::max(snapshot.now, Instant(1h)) + 1s;
    snapshot = node_with(std::move(pods));
    snapshot.now = snapshot.cpu_sampled_at = now;
    snapshot.node.kubelet = Kubelet{};
    snapshot.node.kernel = kernel;
    strategies::count_working_sets(snapshot, policy, decision.state.working_sets);
    decision = decide_or_replay(snapshot, policy, decision.state);
    if (decision.plan.evictions.empty()) return;
    ++evictions;
    jobs.pop_back();
  }

  void live(int seconds) {
    while (seconds-- > 0) step();
  }
};

TEST(WorkingSet, CountsHotOrProtectedCache) {
  const struct {
    const char* about;
    Bytes request;
    Bytes hot;
    Bytes memory_min;
    bool has_memory_qos;
    Bytes want;
  } rows[] = {
      {"hot, within its request", 500_MiB, 300_MiB, {}, false, 300_MiB},
      {"hot, within a large request", 800_MiB, 700_MiB, {}, false, 700_MiB},
      {"hot, beyond its request", 120_MiB, 300_MiB, {}, false, 300_MiB},
      {"with no request, up to half of the node", {}, 700_MiB, {}, false, 500_MiB},
      {"read only once", 500_MiB, {}, {}, false, {}},
      {"under somebody's memory.min", {}, {}, 220_MiB, false, 200_MiB},
      {"under the policy's memory.low", 320_MiB, {}, {}, true, 300_MiB},
      {"protected, but not all there", 900_MiB, {}, {}, true, 700_MiB},
  };
  for (const auto& row : rows) {
    CachingNode node{.working_set = 700_MiB, .jobs = {}};
    node.policy.memory_qos.enabled = row.has_memory_qos;
    node.adjust = [&](Pod& db) {
      db.reserved.memory = db.own.requests.memory = row.request;
      db.usage.hot_cache = row.hot;
      db.usage.memory_min = row.memory_min;
    };
    node.step();
    EXPECT_EQ(node.usage().working_cache, row.want) << row.about;
    EXPECT_EQ(node.decision.plan.lendable.memory, 780_MiB - row.want) << row.about;
  }
}

TEST(WorkingSet, BoundsBatchWithItsCacheAndIsProtectedAtEveryLevel) {
  CachingNode node{.working_set = 400_MiB, .jobs = {}};
  node.adjust = [](Pod& db) {
    db.reserved.memory = 500_MiB;
    db.containers = {{"main"}};
    db.usage.hot_cache = 380_MiB;
  };
  node.step();
  EXPECT_EQ(value_of(node.decision.plan, Target::best_effort_group(), Knob::memory_limit), Value(545_MiB))
      << "it stands";
  EXPECT_FALSE(value_of(node.decision.plan, Target::root_group(), Knob::memory_low)) << "there is no batch yet";
  node.jobs = {10_MiB};
  node.step();
  const Pod& db = node.snapshot.pods.back();
  for (const Target& target :
       {Target::of(db, db.containers[0]), Target::of(db), Target::burstable_group(), Target::root_group()}) {
    EXPECT_EQ(value_of(node.decision.plan, target, Knob::memory_low), Value(450_MiB)) << to_string(target);
  }
  node.policy.memory.working_sets = false;
  node.step();
  EXPECT_EQ(node.limit(), 950_MiB);
}

TEST(WorkingSet, JobsOutsideTheBatchGroupShareTheRoomForCache) {
  std::vector<Bytes> caches{600_MiB, 0_MiB, 20_MiB};
  StrategyState state;
  for (int round = 0; round < 8; ++round) {
    std::vector pods{batch("a", 10_MiB), batch("b", 10_MiB), batch("c", 10_MiB), service("db", 20_MiB)};
    for (std::size_t job = 0; job < caches.size(); ++job) pods[job].usage.cache = caches[job];
    for (Pod& pod : pods) pod.qos_class = QosClass::burstable;
    pods[3].usage.cache = pods[3].usage.hot_cache = 300_MiB;
    pods[3].reserved.memory = 500_MiB;
    Snapshot snapshot = node_with(pods);
    snapshot.node.kubelet = Kubelet{};
    strategies::count_working_sets(snapshot, Policy{}, state.working_sets);
    const strategies::Decision decision = strategies::decide(snapshot, Policy{}, state);
    state = decision.state;
    // The first two fill their limits.
    for (const std::size_t job : {0U, 1U}) {
      const auto limit = [&](Knob knob) {
        return std::get<Bytes>(value_of(decision.plan, Target::of(pods[job]), knob).value_or(1000_MiB));
      };
      caches[job] = std::min(limit(Knob::memory_limit), limit(Knob::memory_high)) - 10_MiB;
    }
    if (round > 0) {
      EXPECT_LE(caches[0] + caches[1] + caches[2], 650_MiB) << round;
      EXPECT_GE(std::min(caches[0], caches[1]), 250_MiB) << round;
    }
  }
}

TEST(WorkingSet, CacheBeyondARequestCostsNoJobAndFadesIfItIsNotMissed) {
  CachingNode node{.working_set = 300_MiB, .jobs = {600_MiB}};
  node.adjust = [](Pod& db) {
    db.usage.hot_cache = *(db.usage.cache = 300_MiB);
    db.usage.refaults = 0_MiB;
  };
  node.step();
  EXPECT_EQ(node.usage().working_cache, 200_MiB);
  EXPECT_EQ(value_of(node.decision.plan, Target::best_effort_group(), Knob::memory_limit), Value(950_MiB));
  EXPECT_EQ(node.limit(), 725_MiB);
  node.jobs = {820_MiB};
  node.step();
  EXPECT_EQ(node.usage().working_cache, 0_MiB);
  node.jobs = {10_MiB};
  node.live(60);
  EXPECT_EQ(node.usage().working_cache, 300_MiB);
  node.live(1800);
  EXPECT_EQ(node.usage().working_cache, 300_MiB - 300_MiB / 8);
  node.jobs.clear();
  node.live(3600);
  EXPECT_EQ(node.usage().working_cache, 300_MiB - 300_MiB / 8) << "with no batch, nothing shows that it is not needed";
  EXPECT_EQ(node.evictions, 0);
}

TEST(WorkingSet, WhereSecondReadsDoNotShowAllCacheWithinARequestIsTakenOnTrust) {
  CachingNode node{.working_set = 700_MiB, .jobs = {}, .kernel = {.counts_second_reads = false}};
  node.adjust = [](Pod& db) { db.reserved.memory = 620_MiB; };
  node.step();
  EXPECT_EQ(node.usage().trusted_cache, 600_MiB);
  EXPECT_EQ(node.decision.plan.lendable.memory, 180_MiB);
  EXPECT_EQ(node.decision.plan.lendable.at_most.memory, 780_MiB) << "nobody is evicted for a guess";
  EXPECT_EQ(node.limit(), 325_MiB);
}

TEST(WorkingSet, AJobThatGrowsIntoItGoesWithGrace) {
  CachingNode node{.working_set = 400_MiB, .jobs = {}};
  node.adjust = [](Pod& db) {
    db.reserved.memory = 500_MiB;
    db.usage.hot_cache = 400_MiB;
  };
  node.step();
  node.jobs = {490_MiB};
  node.step();
  const Eviction& eviction = node.decision.plan.evictions.at(0);
  EXPECT_FALSE(eviction.urgent);
  EXPECT_TRUE(eviction.reason.contains("uses 510Mi, and its services need 400Mi of page cache, of 1000Mi"))
      << eviction.reason;
}

TEST(WorkingSet, RefaultsTakeBatchsCacheAndOnlyThenCountInTheForecast) {
  CachingNode node{.working_set = 400_MiB};
  node.step();
  EXPECT_EQ(node.decision.plan.limits.at(0).complaint.text, "shop/db read back 50Mi of lost cache in a second");
  EXPECT_EQ(node.decision.plan.lendable.memory, 780_MiB);
  node.live(15);
  EXPECT_EQ(node.usage().refaults, 0_MiB);
  EXPECT_GE(node.usage().working_cache, 300_MiB);
  EXPECT_TRUE(node.decision.plan.limits.empty());
  EXPECT_EQ(node.decision.plan.lendable.memory, 780_MiB - node.usage().working_cache);
  EXPECT_EQ(node.evictions, 0);
}

TEST(WorkingSet, RefaultsThatGoOnHoldBatchAndThenCostOneJob) {
  CachingNode node{.working_set = 400_MiB, .jobs = {300_MiB, 400_MiB}};
  bool was_held = false;
  for (int second = 0; second < 60 && node.evictions == 0; ++second) {
    was_held = was_held || value_of(node.decision.plan, Target::of(batch("job-1", {})), Knob::memory_high);
    node.step();
  }
  EXPECT_TRUE(was_held);
  node.live(60);
  EXPECT_EQ(node.evictions, 1);
  EXPECT_EQ(node.usage().refaults, 0_MiB);
}

TEST(WorkingSet, AServiceThatNoRoomHelpsDoesNotTakeTheNode) {
  CachingNode node{.working_set = 100_GiB, .jobs = {100_MiB, 100_MiB, 100_MiB}};
  node.live(60);
  EXPECT_LE(node.evictions, 1);
  EXPECT_TRUE(node.decision.plan.limits.empty());
  EXPECT_EQ(node.limit(), 950_MiB);
  EXPECT_EQ(node.decision.plan.lendable.memory, 780_MiB);
}

TEST(WorkingSet, AFewRefaultsClaimNoMoreThanWasReadAgain) {
  CachingNode node{.working_set = 30_MiB};
  node.adjust = [&](Pod& db) {
    db.usage.cache = 600_MiB;
    db.usage.refaults = node.snapshot.now == Instant(1h + 1s) ? 1_MiB : 0_MiB;
  };
  node.live(10);
  EXPECT_EQ(node.usage().working_cache, 1_MiB);
}

TEST(WorkingSet, ServicesThatFillANodeWithoutBatchAreNoPressure) {
  CachingNode node{.working_set = 950_MiB, .jobs = {}};
  node.adjust = [](Pod& db) { db.usage.hot_cache = *(db.reserved.memory = 950_MiB); };
  node.step();
  EXPECT_TRUE(node.decision.plan.pressures.empty());
}

TEST(WorkingSet, OneAtItsOwnLimitTakesNothing) {
  CachingNode node{.working_set = 400_MiB};
  node.adjust = [](Pod& db) {
    db.containers = {{.name = "main", .own = {.limits = {.memory = 50_MiB}}, .usage = db.usage}, {"sidecar"}};
    db.usage.memory_stall = 50_pct;
  };
  for (int second = 0; second < 20; ++second) {
    node.step();
    ASSERT_EQ(node.limit(), 950_MiB);
    ASSERT_TRUE(node.decision.plan.reclaims.empty());
  }
}

TEST(KeepRequests, NeitherCpuNorMemoryOfThosePodsIsLent) {
  Policy policy{.lending = {.warm_up = 0s}, .pod_rules = {{.namespaces = {"shop"}, .keeps_requests = true}}};
  Pod db = service("db", 20_MiB);
  db.reserved = {1000_mcpu, 500_MiB};
  db.usage.cpu = 0_mcpu;
  Snapshot snapshot = node_with({under_policy(db, policy)});
  snapshot.node.cpu_used = 0_mcpu;
  const Lendable lendable = plan_for(snapshot, policy).lendable;
  EXPECT_EQ(lendable.at_most, (Resources{2600_mcpu, 300_MiB}));
  EXPECT_EQ(lendable.memory, 300_MiB);
}

}  // namespace
}  // namespace sublet
