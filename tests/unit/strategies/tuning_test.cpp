// Quota scaling, memory.high, grey control, and the knobs that they need.
#include <gtest/gtest.h>

#include <random>

#include "agent/sources/grey_control.h"
#include "builders.h"
#include "kernel/cgroup/knobs.h"
#include "strategies/cpu/quota_scaler.h"
#include "strategies/tuning/canary.h"
#include "strategies/tuning/tuning.h"

namespace sublet::strategies {
namespace {

Pod limited_service(const std::string& name = "web") {
  Pod pod = service(name, 10_MiB);
  pod.qos_class = QosClass::burstable;
  pod.own = {{100_mcpu, 100_MiB}, {1000_mcpu, 200_MiB}};
  pod.containers = {{.name = "main", .own = pod.own}};
  return pod;
}

class Scaling : public testing::Test {
 protected:
  Scaling() {
    policy.burst.settings.mode = BurstMode::scale;
    policy.burst.settings.budget = kNoBudget;
    snapshot.node.cpu_used = 1000_mcpu;
  }

  // In millicores, after that many samples of a container that wants so much.
  std::int64_t quota_after(int samples, Millicores wanted, Duration period = 1s) {
    for (; samples > 0; --samples) {
      snapshot.cpu_sampled_at = snapshot.now += period;
      snapshot.pods[0].containers[0].usage = {.cpu = std::min(wanted, quota_),
                                              .throttled = wanted > quota_ ? 5_pct : 0_pct};
      const Plan plan = propose("cpu.burst", snapshot, policy, state);
      const auto value = value_of(plan, Target::of(snapshot.pods[0], {"main"}), Knob::cpu_limit);
      EXPECT_EQ(value_of(plan, Target::of(snapshot.pods[0]), Knob::cpu_limit), value);
      quota_ = value ? std::get<Raised>(*value).to : 1000_mcpu;
    }
    return quota_.count;
  }

  Policy policy;
  Snapshot snapshot = node_with({limited_service()});
  StrategyState state;

 private:
  Millicores quota_ = 1000_mcpu;
};

TEST_F(Scaling, RisesByAFifthToItsCeilingAndDecaysWhenNotNeeded) {
  EXPECT_EQ(quota_after(1, 9000_mcpu), 1200);
  EXPECT_EQ(quota_after(10, 9000_mcpu), 3000);
  EXPECT_EQ(quota_after(200, 2500_mcpu), 3000);
  EXPECT_EQ(quota_after(59, 100_mcpu), 3000);
  EXPECT_EQ(quota_after(1, 100_mcpu), 2400);
  EXPECT_EQ(quota_after(500, 100_mcpu), 1000);
  EXPECT_TRUE(state.own.of<ScalingStates>().empty());
}

TEST_F(Scaling, HoldsNearTheThresholdOrWithNoDataAndFallsAtIt) {
  EXPECT_EQ(quota_after(2, 9000_mcpu), 1440);
  snapshot.node.cpu_used = 1800_mcpu;
  EXPECT_EQ(quota_after(3, 9000_mcpu), 1440);
  snapshot.node.cpu_used.reset();
  EXPECT_EQ(quota_after(3, 9000_mcpu), 1440);
  snapshot.node.cpu_used = 2000_mcpu;
  EXPECT_EQ(quota_after(1, 9000_mcpu), 1152);
  snapshot.pods.push_back(batch("job", 0_MiB));
  snapshot.pods.back().usage.cpu = 1000_mcpu;
  EXPECT_EQ(quota_after(1, 9000_mcpu), 1382) << "batch is no load";
}

TEST_F(Scaling, EndsWithItsBudgetWhichRestEarnsBack) {
  policy.burst.settings.budget = 1min;
  EXPECT_EQ(quota_after(30, 9000_mcpu), 3000);
  EXPECT_EQ(quota_after(15, 9000_mcpu), 1000);
  EXPECT_EQ(quota_after(600, 9000_mcpu), 1000);
  quota_after(30, 0_mcpu);
  EXPECT_EQ(quota_after(7, 9000_mcpu), 3000);
}

TEST_F(Scaling, StepsOnceForASampleAndStandsAsideForAResize) {
  EXPECT_EQ(quota_after(1, 9000_mcpu), 1200);
  EXPECT_EQ(quota_after(5, 9000_mcpu, 0s), 1200);
  snapshot.pods[0].resizing = true;
  EXPECT_EQ(quota_after(1, 9000_mcpu), 1000);
}

TEST(MemoryHigh, IsLiftedBeforeItStallsAndComesBackLater) {
  Snapshot snapshot = node_with({limited_service()});
  snapshot.node.kubelet = Kubelet{};
  Policy policy;
  policy.memory_qos.classes[0] = {.enabled = true, .high = 50_pct};
  StrategyState state;
  const auto is_held = [&](Duration later, const Usage& usage, BasisPoints stall = 0_pct) {
    snapshot.now += later;
    snapshot.pods[0].containers[0].usage = usage;
    snapshot.pods[0].usage.memory_stall = stall;
    const Plan plan = propose("memory.qos", snapshot, policy, state);
    return value_of(plan, Target::of(snapshot.pods[0], {"main"}), Knob::memory_high) == Value(150_MiB);
  };
  EXPECT_FALSE(is_held(5s, {})) << "its use is not known";
  EXPECT_TRUE(is_held(5s, {.memory = 50_MiB, .cache = 100_MiB}));
  EXPECT_TRUE(is_held(5s, {.memory = 50_MiB, .cache = 0_MiB}, 50_pct)) << "it stalls on something else";
  EXPECT_FALSE(is_held(5s, {.memory = 50_MiB, .cache = 100_MiB}, 10_pct));
  EXPECT_FALSE(is_held(4min, {.memory = 50_MiB}));
  EXPECT_TRUE(is_held(1min, {.memory = 50_MiB}));
  EXPECT_FALSE(is_held(5s, {.memory = 135_MiB}));
}

TEST(MemoryHigh, ContainersAreReadOnlyOnceTheirPodHasReachedTheLowestMark) {
  Snapshot snapshot = node_with({limited_service()});
  snapshot.node.kubelet = Kubelet{};
  const auto plan_with = [&](const MemorySettings& settings) {
    Policy policy;
    policy.memory_qos.classes[0] = settings;
    StrategyState state;
    return propose("memory.qos", snapshot, policy, state);
  };
  const auto read_from = [&](const MemorySettings& settings) {
    return plan_with(settings).needs.probes.at(0).memory_from;
  };
  EXPECT_EQ(read_from({.enabled = true, .min = 50_pct}), std::nullopt);
  EXPECT_EQ(read_from({.enabled = true, .high = 50_pct}), 135_MiB);
  EXPECT_EQ(read_from({.enabled = true, .high = 50_pct, .reclaim_at = 90_pct}), 135_MiB);
  EXPECT_EQ(read_from({.enabled = true, .high = 50_pct, .reclaim_at = 40_pct}), 80_MiB);

  const auto is_held_unread = [&](const Usage& of_the_pod) {
    snapshot.pods[0].usage = of_the_pod;
    snapshot.pods[0].containers[0].usage = {};
    const Plan plan = plan_with({.enabled = true, .high = 50_pct});
    return value_of(plan, Target::of(snapshot.pods[0], {"main"}), Knob::memory_high) == Value(150_MiB);
  };
  EXPECT_TRUE(is_held_unread({.memory = 34_MiB, .cache = 100_MiB, .memory_stall = 50_pct}));
  EXPECT_FALSE(is_held_unread({.memory = 35_MiB, .cache = 100_MiB}));
  EXPECT_FALSE(is_held_unread({.memory = 34_MiB}));
}

TEST(BackgroundReclaim, GoesToAStepBelowItsMarkIfThatCanBeReached) {
  const struct {
    const char* about;
    Usage usage;
    BasisPoints at;
    Bytes want;
  } rows[] = {{"below the mark", {.memory = 10_MiB, .cache = 169_MiB}, 90_pct, 0_MiB},
              {"at it", {.memory = 10_MiB, .cache = 170_MiB}, 90_pct, 4_MiB},
              {"no cache could make up for the rest", {.memory = 180_MiB, .cache = 10_MiB}, 90_pct, 0_MiB},
              {"not below its min", {.memory = 10_MiB, .cache = 170_MiB}, 10_pct, 130_MiB}};
  for (const auto& row : rows) {
    Snapshot snapshot = node_with({limited_service()});
    snapshot.cpu_sampled_at = snapshot.now;
    snapshot.node.kubelet = Kubelet{};
    snapshot.pods[0].containers[0].usage = row.usage;
    Policy policy;
    policy.memory_qos.classes[0] = {.enabled = true, .min = 50_pct, .reclaim_at = row.at};
    const Plan plan = plan_for(snapshot, policy);
    EXPECT_EQ(plan.reclaims.empty() ? 0_MiB : plan.reclaims[0].amount, row.want) << row.about;
  }
}

TEST(Canary, DrawsAboutItsShareAndWideningDropsNobody) {
  std::set<std::string> earlier;
  for (const BasisPoints share : {0_pct, 1_pct, 10_pct, 50_pct, 100_pct}) {
    const Policy policy{.canaries = {{.name = "faster", .share = share}}};
    std::set<std::string> drawn;
    for (int number = 0; number < 5000; ++number) {
      const Pod pod = service(fmt::format("web-{}", number), 0_MiB);
      if (!advice_of_canaries(pod, policy).empty()) drawn.insert(pod.uid);
    }
    EXPECT_NEAR(static_cast<double>(drawn.size()), static_cast<double>(share.count) / 2,
                share.count % 10'000 != 0 ? 75 : 0);
    EXPECT_TRUE(std::ranges::includes(drawn, std::exchange(earlier, drawn)));
  }
}

TEST(Annotation, NeverTakesMoreThanThePolicyAllows) {
  std::mt19937 random(5);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same cases in every run.
  const auto share = [&] {
    return random() % 3 == 0 ? std::nullopt : std::optional(25_pct * static_cast<std::int64_t>(random() % 5));
  };
  const auto memory = [&] {
    return MemorySettings{random() % 3 == 0 ? std::nullopt : std::optional(random() % 2 == 0), share(), share(),
                          share(), share()};
  };
  const auto burst = [&] { return BurstSettings{static_cast<BurstMode>(random() % 4), share(), share()}; };
  for (int round = 0; round < 2000; ++round) {
    Policy policy;
    policy.burst.settings = laid_over(policy.burst.settings, burst());
    policy.memory_qos.classes[0] = memory();
    Pod pod = limited_service();
    pod.annotated = std::make_shared<Annotated>(Annotated{{{"annotation", burst(), memory()}}});
    const BurstSettings got = burst_of(pod, policy).settings;
    const BurstSettings& most = policy.burst.settings;
    ASSERT_TRUE((*got.mode & *most.mode) == got.mode && got.amount <= most.amount && got.ceiling <= most.ceiling)
        << round;

    const MemorySettings given = memory_qos_of(pod, policy).settings;
    const MemorySettings allowed = memory_qos_of(MemoryClass::services, policy.memory_qos);
    ASSERT_EQ(given.enabled, allowed.enabled.value_or(false)) << round;
    ASSERT_TRUE(given.min <= allowed.min.value_or(0_pct) && given.low <= allowed.low.value_or(0_pct)) << round;
    ASSERT_TRUE(allowed.high <= 0_pct || (given.high > 0_pct && given.high <= allowed.high)) << round;
    ASSERT_EQ(given.reclaim_at, allowed.reclaim_at) << round;
  }
}

// It fails at the step, or for the pod, that `fails_at` names.
class Scripted : public agent::GreyPlugin {
 public:
  Scripted(BurstSettings burst, std::string fails_at, std::string& calls)
      : burst_(burst), fails_at_(std::move(fails_at)), calls_(calls) {}
  ~Scripted() override { calls_ += "end "; }

  Result<> set_up(const agent::GreyContext&) override { return note("set-up"); }
  Result<> run() override { return note("run"); }
  Result<std::vector<Advice>> advise(const Pod& pod, const Policy&) override {
    RETURN_IF_FAILED(note(pod.name.name));
    return std::vector<Advice>{{"script", burst_}};
  }

 private:
  Result<> note(const std::string& call) {
    calls_ += call + ' ';
    return call == fails_at_ ? fail("no") : Result<>{};
  }

  BurstSettings burst_;
  std::string fails_at_;
  std::string& calls_;
};

TEST(GreyControl, AsksInOrderAndPassesOverWhatFails) {
  std::array<std::string, 4> calls;
  agent::GreyControl control = agent::GreyControl::standard();
  const auto add = [&](const char* name, const BurstSettings& burst, const char* fails_at, std::string& log) {
    return control.add(name, std::make_unique<Scripted>(burst, fails_at, log));
  };
  ASSERT_TRUE(add("first", {BurstMode::kernel, 10_pct}, "", calls[0]));
  ASSERT_TRUE(add("broken", {BurstMode::none}, "set-up", calls[1]));
  EXPECT_EQ(add("canary", {}, "", calls[2]).error().message, R"(a plugin is already named "canary")");
  control.start({});
  ASSERT_TRUE(add("last", {.amount = 20_pct}, "a", calls[3]));

  const auto amounts = [&](std::size_t faults) {
    Snapshot snapshot = node_with({limited_service("a"), limited_service("b")});
    control.advise(snapshot, {});
    const Plan plan = plan_for(snapshot);
    EXPECT_EQ(std::ranges::count_if(plan.skips, [](const Skip& skip) { return skip.reason.contains("passed over"); }),
              faults);
    return std::pair(value_of(plan, Target::of(snapshot.pods[0]), Knob::cpu_burst),
                     value_of(plan, Target::of(snapshot.pods[1]), Knob::cpu_burst));
  };
  EXPECT_TRUE(amounts(2) == std::pair(std::optional<Value>(100_mcpu), std::optional<Value>(200_mcpu)));
  ASSERT_TRUE(control.remove("last"));
  EXPECT_FALSE(control.remove("last"));
  EXPECT_TRUE(amounts(1) == std::pair(std::optional<Value>(100_mcpu), std::optional<Value>(100_mcpu)));
  EXPECT_EQ(calls, (std::array<std::string, 4>{"set-up run a b a b ", "set-up ", "end ", "set-up run a b end "}));
}

TEST(Knobs, BurstGoesDownBeforeTheQuotaAndUpAfterIt) {
  const auto order = [](Knob knob, std::int64_t from, std::int64_t to) {
    return kernel::write_order("/pod", knob, kernel::RawValue::of(from), kernel::RawValue::of(to));
  };
  EXPECT_LT(order(Knob::cpu_burst, 2, 1), order(Knob::cpu_limit, 2, 1));
  EXPECT_LT(order(Knob::cpu_limit, 1, 2), order(Knob::cpu_burst, 1, 2));
}

TEST(Knobs, EachHasANameThatTheJournalCanReadBack) {
  for (int kind = 0; kind <= Knob::memcg_reaper; ++kind) {
    Knob knob(static_cast<Knob::Kind>(kind));
    if (spec_of(knob).hierarchy == kernel::Hierarchy::blkio) knob.device = {259, 1};
    EXPECT_TRUE(parse_knob(name_of(knob)) == knob) << kind;
  }
  EXPECT_FALSE(parse_knob("io-read-bytes") || parse_knob("cpu-limit 8:0"));
}

}  // namespace
}  // namespace sublet::strategies
