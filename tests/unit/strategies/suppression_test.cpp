#include <gtest/gtest.h>

#include <algorithm>

#include "builders.h"
#include "strategies/cpu/suppression.h"
#include "strategies/decide.h"

namespace sublet {
namespace {

using enum strategies::Suppression::Means;

Pod pod_using(const std::string& name, PodClass pod_class, QosClass qos_class, std::optional<Millicores> cpu) {
  Pod pod = service(name, 1_MiB);
  pod.pod_class = pod_class;
  pod.qos_class = qos_class;
  pod.usage.cpu = cpu;
  pod.containers = {{"main"}};
  if (pod.is_batch()) pod.lent.limits.cpu = pod.containers[0].lent.limits.cpu = 6000_mcpu;
  return pod;
}

// Sixteen CPUs, of which 65% is 10400m.
class Suppression : public testing::Test {
 protected:
  Suppression() {
    snapshot.node.cpu_capacity = 16'000_mcpu;
    snapshot.node.kubelet = Kubelet{};
    policy.settings.of<strategies::Suppression>().means = quota;
  }

  Plan again() {
    strategies::Decision decision = decide_or_replay(snapshot, policy, state);
    state = decision.state;
    return decision.plan;
  }

  Plan sample(Millicores of_service, Millicores of_system = 1000_mcpu) {
    web.usage.cpu = of_service;
    snapshot.node.cpu_used = of_service + of_system + job.usage.cpu.value_or(0_mcpu);
    snapshot.cpu_sampled_at += 1s;
    return again();
  }

  void use_cpusets() {
    policy.settings.of<strategies::Suppression>().means = cpuset;
    snapshot.node.cpu_layout.emplace();
    for (int id = 0; id < 16; ++id) snapshot.node.cpu_layout->cpus.push_back({id, id});
  }

  static std::string cpus_of(const Plan& plan, const Target& target = Target::best_effort_group()) {
    const auto value = value_of(plan, target, Knob::cpuset);
    return value ? to_string(std::get<Confinement>(*value).cpus) : "unwritten";
  }

  static bool says(const Plan& plan, std::string_view words) {
    return std::ranges::any_of(plan.skips, [&](const Skip& skip) { return skip.reason.contains(words); });
  }

  Snapshot snapshot = node_with({pod_using("job", PodClass::batch, QosClass::best_effort, 3000_mcpu),
                                 pod_using("web", PodClass::service, QosClass::burstable, 0_mcpu)});
  Pod& job = snapshot.pods[0];
  Pod& web = snapshot.pods[1];
  const Target group = Target::best_effort_group();
  const Target container = Target::of(job, job.containers[0]);
  Policy policy;
  StrategyState state;
};

TEST_F(Suppression, TheBudgetIsWhatAllElseLeavesBelowTheThreshold) {
  const struct {
    const char* about;
    Millicores service, system, reserved;
    BasisPoints minimum;
    Millicores want;
  } rows[] = {
      {"services and the system", 5000_mcpu, 1000_mcpu, {}, {}, 4400_mcpu},
      {"what is reserved, if that is more", 5000_mcpu, 1000_mcpu, 1500_mcpu, {}, 3900_mcpu},
      {"and not if it is less", 5000_mcpu, 1000_mcpu, 500_mcpu, {}, 4400_mcpu},
      {"the floor", 12'000_mcpu, 1000_mcpu, {}, {}, 20_mcpu},
      {"the minimum", 12'000_mcpu, 1000_mcpu, {}, 10_pct, 1600_mcpu},
  };
  for (const auto& row : rows) {
    state = {};
    snapshot.node.cpu_reserved = row.reserved;
    policy.settings.of<strategies::Suppression>().minimum = row.minimum;
    const Plan plan = sample(row.service, row.system);
    EXPECT_EQ(value_of(plan, group, Knob::cpu_limit), Value{row.want}) << row.about;
    EXPECT_EQ(plan.batch_cpu, row.want) << row.about;
  }
}

TEST_F(Suppression, ABestEffortServiceIsOnTheSuppressedSide) {
  web.qos_class = QosClass::best_effort;
  EXPECT_EQ(sample(5000_mcpu).batch_cpu, 9400_mcpu);
}

TEST_F(Suppression, AQuotaFallsAtOnceAndRisesByATenthOfTheNode) {
  const struct {
    const char* about;
    Millicores service, want;
  } rows[] = {
      {"from no quota, at once", 1000_mcpu, 8400_mcpu},
      {"under 1% less", 1159_mcpu, 8400_mcpu},
      {"under 1% more", 841_mcpu, 8400_mcpu},
      {"1% less", 1160_mcpu, 8240_mcpu},
      {"a deep cut", 9300_mcpu, 100_mcpu},
      {"to the floor, however small a step", 9400_mcpu, 20_mcpu},
      {"one step up", 7000_mcpu, 1620_mcpu},
      {"the rest", 7000_mcpu, 2400_mcpu},
  };
  for (const auto& row : rows) {
    EXPECT_EQ(sample(row.service).batch_cpu, row.want) << row.about;
    EXPECT_EQ(again().batch_cpu, row.want) << row.about << ", and a round with no new sample";
  }
}

TEST_F(Suppression, UnknownUseChangesNothing) {
  const Plan first = again();
  EXPECT_EQ(value_of(first, group, Knob::cpu_limit), std::nullopt);
  EXPECT_EQ(value_of(first, container, Knob::cpu_limit), Value{6000_mcpu});
  EXPECT_TRUE(says(first, "not suppressed"));
  sample(5000_mcpu);
  snapshot.node.cpu_used.reset();
  snapshot.cpu_sampled_at += 1s;
  EXPECT_EQ(value_of(again(), group, Knob::cpu_limit), Value{4400_mcpu});
}

TEST_F(Suppression, APodsOwnQuotaIsSetAsideOnlyWhileTheAgentLives) {
  const Plan plan = sample(5000_mcpu);
  for (const Target& target : {Target::of(job), container}) {
    const auto write = std::ranges::find_if(
        plan.writes, [&](const Write& each) { return each.target == target && each.knob == Knob::cpu_limit; });
    ASSERT_NE(write, plan.writes.end());
    EXPECT_EQ(write->value, Value{Unlimited{}});
    EXPECT_EQ(write->lifetime, Lifetime::leased);
    EXPECT_EQ(write->beneath, Value{6000_mcpu});
  }
}

TEST_F(Suppression, ABatchPodOutsideTheGroupIsHeldToTheBudgetOrItsOwnLimit) {
  job.qos_class = QosClass::burstable;
  EXPECT_EQ(value_of(sample(0_mcpu), Target::of(job), Knob::cpu_limit), Value{6000_mcpu});
  EXPECT_EQ(value_of(sample(5000_mcpu), Target::of(job), Knob::cpu_limit), Value{4400_mcpu});
}

TEST_F(Suppression, TheCapStillHoldsAPodAndOnV1StaysWithinTheGroup) {
  for (const auto& [free_quotas, want] : {std::pair{true, 1500_mcpu}, std::pair{false, 400_mcpu}}) {
    snapshot.node.kernel.free_quotas = free_quotas;
    state = {};
    web.usage.cpu_wait = 50_pct;
    sample(9000_mcpu);
    const Plan plan = sample(9000_mcpu);
    EXPECT_EQ(value_of(plan, Target::of(job), Knob::cpu_limit), Value{want});
    EXPECT_EQ(value_of(plan, container, Knob::cpu_limit), free_quotas ? Value{Unlimited{}} : Value{want});
    EXPECT_EQ(plan.batch_cpu, 400_mcpu);
  }
  policy.settings.of<strategies::Suppression>().means = none;
  EXPECT_EQ(again().batch_cpu, 1500_mcpu);
}

TEST_F(Suppression, AKilledPodIsNotKeptFromFreeingItsMemory) {
  job.ending = Ending::killed;
  job.usage.memory = 100_MiB;
  EXPECT_EQ(std::ranges::count(sample(12'000_mcpu).suspensions, KnobOf{group, Knob::cpu_limit}), 1);
}

TEST_F(Suppression, EveryPodIsSampledEarlyOnlyWhenLoadHasMoved) {
  const Needs calm = sample(5000_mcpu).needs;
  EXPECT_EQ(calm.cpu_range, std::pair(3400_mcpu, 5320_mcpu));
  EXPECT_FALSE(calm.sample_soon);
  EXPECT_TRUE(sample(0_mcpu).needs.sample_soon) << "its limit is rising";
}

TEST_F(Suppression, ACpusetRoundsUpHasTwoCpusAtLeastAndGrowsSlowly) {
  use_cpusets();
  EXPECT_EQ(cpus_of(sample(5000_mcpu)), "0-4");
  EXPECT_EQ(cpus_of(sample(12'000_mcpu)), "0-1");
  const Plan plan = sample(0_mcpu);
  EXPECT_EQ(cpus_of(plan), "0-3");
  EXPECT_EQ(plan.batch_cpu, 4000_mcpu);
  EXPECT_EQ(value_of(plan, container, Knob::cpu_limit), Value{6000_mcpu});
}

TEST_F(Suppression, BarredCpusAreLeftWithoutWaitingForASample) {
  use_cpusets();
  sample(5000_mcpu);
  snapshot.node.withheld_cpus = CpuSet({0});
  snapshot.node.cpu_layout->exclusive = CpuSet({2, 3});
  EXPECT_EQ(cpus_of(again()), "1,4-7");
  snapshot.node.cpu_layout->exclusive = parse_cpu_set("2-15").value();
  EXPECT_EQ(cpus_of(again()), "1");
  snapshot.node.withheld_cpus = CpuSet({0, 1});
  EXPECT_EQ(cpus_of(again()), "unwritten");
  EXPECT_TRUE(says(again(), "every CPU is reserved"));
}

TEST_F(Suppression, WhereTheCpusetGoes) {
  const struct {
    QosClass qos_class;
    bool v2;
    std::vector<std::string> want;
  } rows[] = {
      {QosClass::best_effort, true, {"qos/besteffort"}},
      {QosClass::best_effort, false, {"container/shop/job/main"}},
      {QosClass::burstable, true, {"qos/besteffort", "pod/shop/job"}},
      {QosClass::burstable, false, {"container/shop/job/main"}},
      {QosClass::guaranteed, true, {"qos/besteffort"}},
      {QosClass::guaranteed, false, {}},
  };
  use_cpusets();
  for (const auto& row : rows) {
    job.qos_class = row.qos_class;
    snapshot.node.kernel.free_cpusets = row.v2;
    std::vector<std::string> targets;
    for (const Write& write : sample(5000_mcpu).writes) {
      if (write.knob == Knob::cpuset) targets.push_back(to_string(write.target));
    }
    EXPECT_EQ(targets, row.want);
  }
}

TEST_F(Suppression, WithoutATopologyTheCountIsTold) {
  policy.settings.of<strategies::Suppression>().means = cpuset;
  EXPECT_TRUE(says(sample(5000_mcpu), "batch gets up to 5 CPUs"));
}

}  // namespace
}  // namespace sublet
