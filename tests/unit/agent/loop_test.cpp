#include "agent/loop.h"

#include <gtest/gtest.h>

#include <filesystem>

#include "agent/views/status.h"
#include "builders.h"
#include "syntax/printer.h"

namespace sublet::agent {
namespace {

using Calls = std::vector<std::string>;

// It has no cgroups, and puts `facts` in the place of all that the sampler has read.
class FakePlatform : public Platform {
 public:
  Result<> start() override { return {}; }
  Found refresh(Instant) override { return found; }
  [[nodiscard]] std::vector<MemoryLimit> memory_limits(const Policy&) const override { return {{}}; }
  void describe(Snapshot& snapshot, const Policy&) override {
    snapshot.node = facts.node;
    snapshot.pods = facts.pods;
    snapshot.problems = facts.problems;
    calls.emplace_back("describe");
  }
  bool act(const Plan& plan, Instant) override {
    acted_on = plan;
    calls.emplace_back("act");
    return !plan.evictions.empty();
  }
  void publish() override {
    *clock += takes;
    calls.emplace_back("publish");
  }
  [[nodiscard]] bool is_holding_a_start() const override { return is_holding; }
  std::vector<std::string> problems() override { return {}; }
  bool answer(Caller, const Tree&, const Respond&) override { return false; }

  Found found = Found::nothing_new;
  Snapshot facts;
  bool is_holding = false;
  Instant* clock = nullptr;
  Duration takes{};
  Calls calls;
  Plan acted_on;
};

class LoopTest : public testing::Test {
 protected:
  void SetUp() override {
    store.agent_lock = state.lock_agent().value();
    platform.clock = &now;
    run_pods({service("web", 100_MiB)});
    loop.inventory().policy = Policy{};
  }

  void TearDown() override {
    loop.finish();
    std::filesystem::remove_all(options.state_dir);
  }

  void run_pods(std::vector<Pod> pods) {
    platform.facts = node_with(std::move(pods));
    platform.facts.node.cpu_used = 500_mcpu;
  }

  void starve_a_service() {
    Pod web = service("web", 100_MiB);
    Pod job = batch("job", 100_MiB);
    web.usage.cpu_wait = 50_pct;
    job.usage.cpu = 3000_mcpu;
    run_pods({job, web});
  }

  void start() {
    ASSERT_TRUE(loop.start(platform));
    platform.calls.clear();
  }

  // Which of so many ticks ran a round.
  std::string tick(int times) {
    std::string rounds;
    for (int count = 0; count < times; ++count) {
      now += 1s;
      loop.tick();
      rounds += std::exchange(platform.calls, {}).empty() ? '.' : 'R';
    }
    return rounds;
  }

  AgentOptions options{.state_dir = fmt::format("{}sublet-loop-{}", testing::TempDir(), ::getpid())};
  StateDir state = StateDir::create(options.state_dir).value();
  StateStore store = StateStore::open(state, 0s).value();
  EventLoop events;
  Watchdog watchdog{options.state_dir, false};
  AgentContext context{options, state, store, events, watchdog};
  Instant now{1h};
  std::optional<Duration> asked_for;  // The soonest round.
  FakePlatform platform;
  Loop loop{
      context,
      kernel::Machine::open().value(),
      {},
      {[this] { return now; }, [this](Duration delay) { asked_for = std::min(asked_for.value_or(delay), delay); }}};
};

TEST_F(LoopTest, MeasuresThenActsThenPublishes) {
  ASSERT_TRUE(loop.start(platform));
  EXPECT_EQ(platform.calls, (Calls{"describe", "act", "publish"}));
  EXPECT_EQ(asked_for, std::nullopt);
}

TEST_F(LoopTest, DoesNothingUntilThePlatformKnowsAllItsPods) {
  platform.found = Platform::Found::too_little;
  ASSERT_TRUE(loop.start(platform));
  EXPECT_EQ(tick(3), "...");
  platform.found = Platform::Found::nothing_new;
  EXPECT_EQ(tick(1), "R");
}

TEST_F(LoopTest, ACalmNodeIsSampledAtItsPlatformsPace) {
  start();
  EXPECT_EQ(tick(3), "RRR");
  loop.inventory().ticks_between_samples = 5;
  EXPECT_EQ(tick(10), "....R....R");
  platform.found = Platform::Found::something_new;
  EXPECT_EQ(tick(1), "R");
}

TEST_F(LoopTest, ANodeWhoseUseIsUnknownIsSampledAtEveryTick) {
  loop.inventory().ticks_between_samples = 5;
  platform.facts.node.cpu_used.reset();
  start();
  EXPECT_EQ(tick(3), "RRR");
}

TEST_F(LoopTest, ACappedNodeIsSampledAtEveryTick) {
  loop.inventory().ticks_between_samples = 5;
  starve_a_service();
  start();
  EXPECT_EQ(tick(3), "RRR");
  EXPECT_LT(loop.last().plan.batch_cpu.value(), 3000_mcpu);
}

TEST_F(LoopTest, ActsOnTheVeryPlanThatWasDecided) {
  run_pods({batch("job", 400_MiB), service("web", 550_MiB)});
  platform.facts.problems = {{.reason = "a fact"}};
  start();
  const auto document = [](const Plan& plan) { return to_json_line(plan_document(plan, kernel::CgroupVersion::v2)); };
  const std::string decided = document(strategies::decide(loop.last().snapshot, Policy{}, {}).plan);
  EXPECT_EQ(document(platform.acted_on), decided);
  EXPECT_EQ(document(loop.last().plan), decided);
  EXPECT_TRUE(decided.contains("a fact"));
  EXPECT_EQ(evicted(platform.acted_on), Calls{"job"});
  EXPECT_EQ(asked_for, 0s) << "to hurry the victim";
}

TEST_F(LoopTest, ARecordedRoundIsDecidedAlikeThoughItDependsOnEarlierOnes) {
  configure(*loop.inventory().policy, "cpu: {cap: {minimum: 200m}}");
  starve_a_service();
  start();
  tick(2);
  std::shared_ptr<const RecordedRound> recorded;
  loop.record_next_round([&](auto round) { recorded = std::move(round); });
  EXPECT_EQ(asked_for, 0s);
  tick(1);
  const std::string text = to_yaml(round_document(recorded->input));
  const auto [snapshot, policy, earlier] = read_round(parse_document(text, "").value());
  EXPECT_EQ(loop.last().plan.batch_cpu, 375_mcpu);
  EXPECT_EQ(strategies::decide(snapshot, policy, earlier).plan.batch_cpu, 375_mcpu);
  EXPECT_EQ(strategies::decide(snapshot, policy, {}).plan.batch_cpu, std::nullopt);

  platform.found = Platform::Found::too_little;
  loop.record_next_round([&](auto round) { recorded = std::move(round); });
  loop.round();
  EXPECT_EQ(recorded, nullptr);
}

TEST_F(LoopTest, AValueThatCouldNotBeWrittenIsReportedBesideThePlan) {
  platform.facts.node.pool = Pool{};
  start();
  const auto is_failure = [](const Skip& skip) { return skip.reason == "it has no cpu cgroup"; };
  EXPECT_TRUE(std::ranges::any_of(loop.last().failures, is_failure));
  EXPECT_TRUE(std::ranges::none_of(loop.last().plan.skips, is_failure));
  EXPECT_TRUE(to_json_line(status_of(loop)["skips"]).contains("it has no cpu cgroup"));
}

TEST_F(LoopTest, ADryRunDecidesAndPublishesAndDoesNotAct) {
  options.dry_run = true;
  run_pods({batch("job", 400_MiB), service("web", 550_MiB)});
  ASSERT_TRUE(loop.start(platform));
  EXPECT_EQ(platform.calls, (Calls{"describe", "publish"}));
  EXPECT_EQ(evicted(loop.last().plan), Calls{"job"});
}

TEST_F(LoopTest, BesideAnotherProductsAgentItActsOnAnEmptyPlan) {
  run_pods({batch("job", 400_MiB), service("web", 550_MiB)});
  platform.facts.node.kubelet = Kubelet{.koordinator_runs = true};
  start();
  EXPECT_TRUE(loop.is_dry_run());
  EXPECT_EQ(evicted(loop.last().plan), Calls{"job"});
  EXPECT_TRUE(platform.acted_on.evictions.empty() && platform.acted_on.writes.empty());
}

TEST_F(LoopTest, ARoundThatCanWaitLeavesTheLoopIdleFourTimesAsLongAsTheLastTook) {
  platform.takes = 100ms;
  loop.inventory().ticks_between_samples = 5;
  start();
  loop.round_after(50ms);
  EXPECT_EQ(asked_for, 400ms);
  platform.is_holding = true;
  loop.round_after(50ms);
  EXPECT_EQ(asked_for, 50ms);
}

TEST_F(LoopTest, ARoundThatStalledHoldsUpTheNextForATickAtMostAndOnAHostNotAtAll) {
  platform.takes = 10s;
  loop.inventory().ticks_between_samples = 5;
  start();
  loop.round_after(50ms);
  EXPECT_EQ(asked_for, 1s);
  loop.inventory().ticks_between_samples = 1;
  loop.round_after(50ms);
  EXPECT_EQ(asked_for, 50ms);
}

TEST_F(LoopTest, QuestionsCannotForceMoreThanARoundATick) {
  start();
  loop.record_next_round([](const auto&) {});
  loop.round();
  asked_for.reset();
  now += 100ms;
  loop.record_next_round([](const auto&) {});
  EXPECT_EQ(asked_for, 900ms);
}

TEST_F(LoopTest, APodThatIsFreeingItsMemoryIsLookedAtAgainSoon) {
  Pod job = batch("job", 100_MiB);
  job.ending = Ending::killed;
  run_pods({job});
  start();
  EXPECT_EQ(asked_for, 50ms);
}

TEST(Sampling, PodsAreMeasuredEarlyOnlyForACause) {
  const Node node{.cpu_capacity = 4000_mcpu, .cpu_used = 1000_mcpu};
  const Needs needs{.wait_rise = 5_pct, .cpu_range = std::pair(500_mcpu, 1500_mcpu)};
  using enum Sampling;
  const struct {
    const char* about;
    GroupUsage groups;
    Sampling want;
  } rows[] = {
      {"nothing is known", {}, can_wait},
      {"services use what they did", {.all = {.cpu = 2000_mcpu}, .best_effort = {.cpu = 1000_mcpu}}, can_wait},
      {"they use more", {.all = {.cpu = 2600_mcpu}, .best_effort = {.cpu = 1000_mcpu}}, now},
      {"they use less", {.all = {.cpu = 1400_mcpu}, .best_effort = {.cpu = 1000_mcpu}}, now},
      {"they wait a little", {.burstable = {.cpu_wait = 5_pct}}, can_wait},
      {"they wait more", {.burstable = {.cpu_wait = 6_pct}}, now},
      {"a Guaranteed one does", {.rise_in_guaranteed_wait = 6_pct}, now},
      {"batch takes over a quarter of the CPUs", {.best_effort = {.cpu = 1001_mcpu}}, now_and_next_tick},
      {"batch starts on a disk", {.best_effort = {.io_stall = 11_pct}}, now_and_next_tick},
      {"services wait for a disk that batch leaves alone", {.burstable = {.io_stall = 30_pct}}, can_wait},
  };
  for (const auto& row : rows) EXPECT_EQ(sampling_for(needs, {}, row.groups, node), row.want) << row.about;
  EXPECT_EQ(sampling_for({}, {}, {.burstable = {.cpu_wait = 90_pct}}, node), can_wait) << "with the cap off";
}

}  // namespace
}  // namespace sublet::agent
