// The decisions that only a Kubernetes node calls for.
#include <gtest/gtest.h>

#include "builders.h"
#include "strategies/decide.h"

namespace sublet {
namespace {

using Names = std::vector<std::string>;

Pod borrower(const std::string& name, Bytes request, Bytes use) {
  Pod pod = batch(name, use);
  pod.lent.requests.memory = request;
  pod.qos_class = QosClass::best_effort;
  return pod;
}

Snapshot kubernetes_node(std::vector<Pod> pods) {
  Snapshot snapshot = node_with(std::move(pods));
  snapshot.node.kubelet = Kubelet{};
  snapshot.node.cpu_used = 0_mcpu;
  return snapshot;
}

// A node on which a job has borrowed 200 MiB, and the memory that it offers as a service's use changes.
class Offering : public testing::Test {
 protected:
  std::optional<Bytes> after(Duration time, std::optional<Bytes> service_use) {
    Snapshot snapshot = kubernetes_node({job, service("web", service_use.value_or(0_MiB))});
    snapshot.now = now_ += time;
    snapshot.node.kubelet->offered[NameSet::batch] = offered;
    if (!service_use) snapshot.node.memory[0].used.reset();
    strategies::Decision decision = strategies::decide(snapshot, policy, state_);
    state_ = decision.state;
    offered = decision.plan.offer.amounts[NameSet::batch];
    return offered.memory;
  }

  Pod job = borrower("job", 200_MiB, 10_MiB);
  std::optional<Policy> policy = Policy{};
  Resources offered;

 private:
  Instant now_;
  StrategyState state_;
};

TEST_F(Offering, FallsAtOnceAndRisesToTheLeastOfAMinute) {
  EXPECT_EQ(after(0s, 100_MiB), 700_MiB);
  EXPECT_EQ(after(1s, 150_MiB), 700_MiB) << "five percent is no change";
  EXPECT_EQ(after(1s, 300_MiB), 500_MiB);
  EXPECT_EQ(after(1s, 0_MiB), 500_MiB);
  EXPECT_EQ(after(30s, 200_MiB), 500_MiB);
  EXPECT_EQ(after(29s, 0_MiB), 500_MiB);
  EXPECT_EQ(after(1s, 0_MiB), 600_MiB);
}

TEST_F(Offering, IsNeverLessThanPodsHoldAndExactlyThatWhenNothingIsSpare) {
  EXPECT_EQ(after(0s, 590_MiB), 210_MiB);
  EXPECT_EQ(after(1s, 700_MiB), 200_MiB);
  job.lent.requests.memory = 260_MiB;
  EXPECT_EQ(after(1s, 700_MiB), 260_MiB);
  job.deleting = true;
  EXPECT_EQ(after(1s, 700_MiB), 100_MiB);
}

TEST_F(Offering, UnknownUseLendsNothingNewAndTakesNothingBack) {
  EXPECT_EQ(after(0s, std::nullopt), std::nullopt);
  EXPECT_EQ(after(1s, 100_MiB), 700_MiB);
  EXPECT_EQ(after(5min, std::nullopt), 700_MiB);
}

TEST_F(Offering, KeepsAVictimsShareUntilItsEvictionIsAccepted) {
  after(0s, 100_MiB);
  job.eviction = EvictionRequest::sent;
  EXPECT_EQ(after(1s, 100_MiB), 200_MiB);
  job.eviction = EvictionRequest::accepted;
  job.deleting = true;
  EXPECT_EQ(after(1s, 100_MiB), 0_MiB);
  job = service("other", 0_MiB);
  EXPECT_EQ(after(1s, 100_MiB), 0_MiB);
  EXPECT_EQ(after(1min, 100_MiB), 700_MiB);
}

TEST_F(Offering, FollowsANewMarginAtOnce) {
  after(0s, 100_MiB);
  policy->lending.memory.margin = 10_pct;
  EXPECT_EQ(after(1s, 100_MiB), 800_MiB);
}

TEST_F(Offering, IsWithdrawnOnlyOnceTheLastBorrowerHasGone) {
  after(0s, 100_MiB);
  policy.reset();
  EXPECT_EQ(after(1s, 100_MiB), 200_MiB);
  job.deleting = true;
  EXPECT_EQ(after(1s, 100_MiB), 0_MiB);
  job = service("other", 0_MiB);
  EXPECT_EQ(after(1s, 100_MiB), std::nullopt);
}

TEST_F(Offering, IsNotMadeForAnotherProductsBorrowers) {
  policy.reset();
  EXPECT_EQ(after(0s, 100_MiB), std::nullopt);
}

TEST(CpuOffer, ChangesOnceAMinuteAtMostHoweverUseJumps) {
  Snapshot snapshot = kubernetes_node({});
  StrategyState state;
  const auto after = [&](Duration time, Millicores use) {
    snapshot.now += time;
    snapshot.node.cpu_used = use;
    const strategies::Decision decision =
        strategies::decide(snapshot, Policy{.lending = {.cpu = {10_pct, Formula::usage}}}, state);
    state = decision.state;
    return decision.plan.offer.amounts[NameSet::batch].cpu;
  };
  EXPECT_EQ(after(0s, 1000_mcpu), 2600_mcpu);
  for (const Millicores use : {4000_mcpu, 0_mcpu, 3000_mcpu, 0_mcpu, 3000_mcpu}) EXPECT_EQ(after(40s, use), 2600_mcpu);
  EXPECT_EQ(after(30s, 2000_mcpu), 2600_mcpu);
  EXPECT_EQ(after(30s, 4000_mcpu), 1600_mcpu);
}

TEST(GroupBound, StopsShortOfTheKernelAndLeavesRoomForAllThatIsInTheGroup) {
  Pod proxy = service("kube-proxy", 30_MiB);
  proxy.qos_class = QosClass::best_effort;
  const struct {
    const char* about;
    Bytes service_use;
    std::optional<Bytes> present;
    Bytes want;
  } rows[] = {
      {"97% less what is outside", 400_MiB, std::nullopt, 570_MiB},
      {"the request, twice the system pod and 5%", 800_MiB, std::nullopt, 310_MiB},
      {"a limit that is near stays", 400_MiB, 590_MiB, 590_MiB},
      {"one that is far does not", 400_MiB, 600_MiB, 570_MiB},
  };
  for (const auto& row : rows) {
    Snapshot snapshot = kubernetes_node({borrower("job", 200_MiB, 10_MiB), proxy, service("web", row.service_use)});
    snapshot.node.best_effort_limit = row.present;
    const Plan plan = plan_for(snapshot);
    EXPECT_EQ(value_of(plan, Target::best_effort_group(), Knob::memory_limit), Value{row.want}) << row.about;
    EXPECT_EQ(value_of(plan, Target::best_effort_group(), Knob::memory_high), std::nullopt) << row.about;
  }
}

TEST(GroupBound, BatchOutsideTheGroupGetsItsOwnUnlessItHasALimit) {
  Snapshot snapshot = kubernetes_node({batch("free", 100_MiB), batch("limited", 100_MiB), service("web", 300_MiB)});
  snapshot.pods[1].limits.memory = 150_MiB;
  const Plan plan = plan_for(snapshot);
  EXPECT_EQ(value_of(plan, Target::of(snapshot.pods[0]), Knob::memory_limit), Value{570_MiB});
  EXPECT_EQ(value_of(plan, Target::of(snapshot.pods[1]), Knob::memory_limit), std::nullopt);
}

TEST(GroupBound, NoRequestOrLimitLiftsIt) {
  Snapshot snapshot = kubernetes_node({batch("outside", 100_MiB), borrower("greedy", 1024_GiB, 0_MiB)});
  snapshot.pods[0].lent.limits.memory = snapshot.pods[0].limits.memory = 1024_GiB;
  const Plan plan = plan_for(snapshot);
  EXPECT_EQ(value_of(plan, Target::of(snapshot.pods[0]), Knob::memory_limit), Value{970_MiB});
  EXPECT_EQ(value_of(plan, Target::best_effort_group(), Knob::memory_limit), Value{970_MiB});
}

TEST(Victims, ARefusedPodIsPassedOverUntilTheBrinkAndAnUnansweredOneIsAskedAgain) {
  const struct {
    EvictionRequest of_small;
    EvictionRequest of_large;
    Bytes service_use;
    Names want;
  } rows[] = {
      {EvictionRequest::none, EvictionRequest::none, 510_MiB, {"small"}},
      {EvictionRequest::refused, EvictionRequest::none, 510_MiB, {"large"}},
      {EvictionRequest::refused, EvictionRequest::refused, 510_MiB, {}},
      {EvictionRequest::none, EvictionRequest::unanswered, 510_MiB, {"large"}},
      {EvictionRequest::refused, EvictionRequest::none, 575_MiB, {"large"}},
      {EvictionRequest::refused, EvictionRequest::refused, 575_MiB, {"small"}},
  };
  for (const auto& row : rows) {
    Snapshot snapshot = node_with({batch("large", 300_MiB), batch("small", 100_MiB), service("web", row.service_use)});
    snapshot.pods[0].eviction = row.of_large;
    snapshot.pods[1].eviction = row.of_small;
    const Plan plan = plan_for(snapshot);
    EXPECT_EQ(evicted(plan), row.want) << &row - rows;
    for (const Eviction& eviction : plan.evictions) EXPECT_EQ(eviction.urgent, row.service_use > 570_MiB);
  }
}

TEST(Victims, APodWithNoGraceOfItsOwnIsNotKilledBehindTheApiServersBack) {
  Snapshot snapshot = node_with({batch("a", 920_MiB)});
  snapshot.pods[0].grace_period = 0s;
  EXPECT_FALSE(plan_for(snapshot).evictions.at(0).urgent);
}

TEST(Drain, EvictsBorrowersWhileLimitingThemAndThenWritesNothing) {
  const Policy drain{.drain = true};
  Snapshot snapshot = kubernetes_node({borrower("job", 200_MiB, 10_MiB), batch("labelled", 10_MiB)});
  EXPECT_EQ(evicted(plan_for(snapshot, drain)), Names{}) << "the offer is another product's";
  snapshot.node.kubelet->offered[NameSet::batch] = {0_mcpu, 200_MiB};
  snapshot.pods[0].grace_period = 24h;
  EXPECT_EQ(evicted(plan_for(snapshot, drain)), Names{"job"});
  EXPECT_EQ(plan_for(snapshot, drain).evictions.at(0).grace_period, 1min);
  EXPECT_EQ(value_of(plan_for(snapshot, drain), Target::of(snapshot.pods[0]), Knob::cpu_priority), Value{Idle{}});
  snapshot.pods.erase(snapshot.pods.begin());
  const Plan plan = plan_for(snapshot, drain);
  EXPECT_TRUE(plan.writes.empty() && plan.prerecord.empty() && plan.evictions.empty());
}

TEST(Drain, WithoutAPolicyOnlyAPodThatComesLaterIsEvicted) {
  Snapshot snapshot = kubernetes_node({borrower("early", 200_MiB, 10_MiB)});
  snapshot.node.kubelet->offered[NameSet::batch] = {0_mcpu, 200_MiB};
  const auto [plan, state] = strategies::decide(snapshot, std::nullopt, {});
  EXPECT_EQ(evicted(plan), Names{});
  snapshot.pods.push_back(borrower("late", 200_MiB, 10_MiB));
  EXPECT_EQ(evicted(strategies::decide(snapshot, std::nullopt, state).plan), Names{"late"});
  snapshot.node.kubelet->offered[NameSet::batch] = {};
  EXPECT_EQ(evicted(strategies::decide(snapshot, std::nullopt, state).plan), Names{});
}

TEST(Drain, WaitsUntilTheServerHasConfirmedWhatAnEarlierAgentStored) {
  Snapshot snapshot = kubernetes_node({borrower("job", 200_MiB, 10_MiB)});
  snapshot.node.kubelet->offered[NameSet::batch] = {0_mcpu, 200_MiB};
  EXPECT_EQ(evicted(plan_for(snapshot, Policy{.drain = true})), Names{"job"});
  snapshot.is_listed = false;
  EXPECT_EQ(evicted(plan_for(snapshot, Policy{.drain = true})), Names{});

  const StrategyState unlisted = strategies::decide(snapshot, std::nullopt, {}).state;
  snapshot.is_listed = true;
  snapshot.pods.push_back(borrower("unheard-of", 200_MiB, 10_MiB));
  EXPECT_EQ(evicted(strategies::decide(snapshot, std::nullopt, unlisted).plan), Names{}) << "it is no latecomer";
}

TEST(Facts, WithoutAJournalOrBesideAnotherAgentOnlyWhatIsBorrowedStaysOnOffer) {
  Snapshot snapshot = kubernetes_node({borrower("job", 200_MiB, 10_MiB)});
  Kubelet& kubelet = *snapshot.node.kubelet;
  kubelet.offered[NameSet::batch] = {1000_mcpu, 700_MiB};
  const Resources borrowed{0_mcpu, 200_MiB};
  EXPECT_EQ(plan_for(snapshot).offer.amounts[NameSet::batch].memory, 800_MiB);
  snapshot.can_journal = false;
  EXPECT_EQ(plan_for(snapshot).offer, Offer{.amounts = {{borrowed}}});
  snapshot.can_journal = kubelet.katalyst_runs = true;
  EXPECT_EQ(plan_for(snapshot).offer, Offer{.amounts = {{borrowed}}});
  kubelet.koordinator_runs = true;
  EXPECT_EQ(plan_for(snapshot).offer, Offer{.left_behind = {{borrowed}}}) << "those names are Koordinator's";
}

TEST(Facts, TolerancesStartAfreshWhenAnotherAgentHasGone) {
  Snapshot snapshot = kubernetes_node({borrower("job", 900_MiB, 10_MiB), service("web", 500_MiB)});
  const auto lasted_after = [&](bool ran_at_first) {
    snapshot.node.kubelet->koordinator_runs = ran_at_first;
    const StrategyState first = strategies::decide(snapshot, Policy{}, {}).state;
    snapshot.node.kubelet->koordinator_runs = false;
    snapshot.now += 10s;
    return strategies::decide(snapshot, Policy{}, first).plan.pressures.at(0).lasted;
  };
  EXPECT_EQ(lasted_after(false), 10s);
  EXPECT_EQ(lasted_after(true), 0s);
}

TEST(Facts, WhatHasNoCgroupYetGetsNoValues) {
  Snapshot snapshot = kubernetes_node({borrower("job", 200_MiB, 10_MiB)});
  Pod& job = snapshot.pods[0];
  job.lent.limits.memory = 200_MiB;
  job.containers = {{"first", job.lent}, {"second", job.lent}};
  const auto limited = [&] {
    Names names;
    for (const Plan plan = plan_for(snapshot); const Write& write : plan.writes) {
      if (write.knob == Knob::memory_limit && write.target.pod == job.name) names.push_back(write.target.container);
    }
    return names;
  };
  EXPECT_EQ(limited(), (Names{"", "first", "second"}));
  job.containers[1].is_pending = true;
  EXPECT_EQ(limited(), (Names{"", "first"}));
  job.is_pending = true;
  EXPECT_EQ(limited(), Names{});
}

TEST(Guard, ABorrowerKeepsTheLastPolicysLimitsAndCanBeTakenBack) {
  Snapshot snapshot = kubernetes_node({borrower("job", 200_MiB, 150_MiB), service("web", 760_MiB)});
  snapshot.pods[0].lent.limits.memory = 200_MiB;
  snapshot.node.kubelet->offered[NameSet::batch] = {0_mcpu, 200_MiB};
  const Target job = Target::of(snapshot.pods[0]);
  const Policy last = policy_of("{memory: {gracePeriod: 3s}, system: {minFree: 2%}, cpu: {cap: {enabled: false}}}");
  const StrategyState state = strategies::decide(snapshot, last, {}).state;
  const Plan plan = strategies::decide(snapshot, std::nullopt, state).plan;
  EXPECT_EQ(value_of(plan, job, Knob::memory_limit), Value{200_MiB});
  EXPECT_EQ(value_of(plan, job, Knob::cpu_priority), Value{Idle{}});
  EXPECT_EQ(value_of(plan, Target::node(), Knob::min_free_kbytes), std::nullopt);
  EXPECT_EQ(plan.evictions.at(0).grace_period, 3s);
  EXPECT_EQ(plan.lendable.memory, 0_MiB);
  EXPECT_FALSE(plan.needs.wait_rise) << "the cap stays off";
  EXPECT_EQ(plan_for(snapshot, std::nullopt).evictions.at(0).grace_period, 10s) << "after a restart";

  snapshot.node.is_exempt = true;
  EXPECT_TRUE(strategies::decide(snapshot, std::nullopt, state).plan.writes.empty());
  snapshot.node.is_exempt = false;
  snapshot.pods.erase(snapshot.pods.begin());
  EXPECT_TRUE(strategies::decide(snapshot, std::nullopt, state).plan.writes.empty());
}

TEST(Guard, CoversBatchThatBorrowsNothingOnlyIfItRanUnderOurPolicy) {
  const Snapshot snapshot = kubernetes_node({batch("labelled", 10_MiB)});
  EXPECT_TRUE(plan_for(snapshot, std::nullopt).writes.empty());
  strategies::Decision decision = strategies::decide(snapshot, Policy{}, {});
  for (int round = 0; round < 2; ++round) decision = strategies::decide(snapshot, std::nullopt, decision.state);
  EXPECT_EQ(value_of(decision.plan, Target::of(snapshot.pods[0]), Knob::cpu_priority), Value{Idle{}});
}

TEST(NestedQuotas, OnV1ACapReachesTheContainersAndSparesAPodWhoseRuntimeWritesQuotas) {
  Snapshot snapshot = node_with({batch("a", 1_MiB), service("web", 1_MiB)});
  snapshot.node.kernel.free_quotas = false;
  snapshot.pods[1].usage.cpu_wait = 0_pct;
  Pod& pod = snapshot.pods[0];
  pod.containers = {{"big", {.limits = {.cpu = 2000_mcpu}}}, {"small", {.limits = {.cpu = 100_mcpu}}}};
  const auto quotas = [&] {
    const Plan plan = strategies::decide(snapshot, Policy{}, state_with({.budget = 600_mcpu})).plan;
    std::vector<std::int64_t> all;
    for (const Target& each :
         {Target::of(pod), Target::of(pod, pod.containers[0]), Target::of(pod, pod.containers[1])}) {
      all.push_back(std::get<Millicores>(value_of(plan, each, Knob::cpu_limit).value_or(0_mcpu)).count);
    }
    return all;
  };
  EXPECT_EQ(quotas(), (std::vector<std::int64_t>{600, 600, 100}));
  pod.has_cpu_limit = true;
  EXPECT_EQ(quotas(), (std::vector<std::int64_t>{0, 300, 100}));
  snapshot.node.kernel.free_quotas = true;
  EXPECT_EQ(quotas(), (std::vector<std::int64_t>{600, 2000, 100}));
}

}  // namespace
}  // namespace sublet
