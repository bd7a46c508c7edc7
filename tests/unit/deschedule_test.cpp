#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <cstdlib>

#include "descheduler/plan/plan.h"
#include "descheduler/plan/strategies/table.h"
#include "syntax/json.h"

namespace sublet::descheduler {
namespace {

using cluster::Units;

template <class T>
cluster::Shared<T> shared(T value) {
  return std::make_shared<const T>(std::move(value));
}

std::int64_t up_to(std::int64_t most) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::int64_t>(0, most + 1));
}

// Pods and nodes must be added in the order of their names.
struct Fleet {
  cluster::Snapshot snapshot{.now = 1000};

  void add_node(const std::string& name, std::int64_t millicores = 4000) {
    snapshot.nodes.push_back(shared(
        cluster::Node{{"", name}, {{"host", name}}, {}, {{"cpu", {millicores}}, {"memory", {1}}, {"pods", {100}}}}));
  }

  void add_pod(const std::string& app, const std::string& node, std::int64_t millicores = 100, bool is_ready = true) {
    cluster::Pod pod{{"shop", fmt::format("pod-{:03}", snapshot.pods.size())}, node};
    pod.labels = shared(Labels{{"app", app}});
    pod.placement = shared(cluster::Placement{});
    pod.spec = shared(cluster::Template{.space = "shop",
                                        .owners = {{"ReplicaSet", app, app}},
                                        .requests = {{"cpu", {millicores}}},
                                        .spreads = {{.pods = {{{"app", {app}}}}, .topology_key = "host"}}});
    pod.status = shared(cluster::Status{.phase = "Running", .is_ready = is_ready});
    snapshot.pods.push_back(shared(std::move(pod)));
  }
};

// One pod of `web` on each node that a letter names.
Fleet web_on(std::string_view letters, std::string_view nodes = "abc") {
  Fleet fleet;
  for (const char name : nodes) fleet.add_node({name});
  for (const char name : letters) fleet.add_pod("web", {name});
  return fleet;
}

Strategy strategy(std::string_view name, std::string_view json = "{}") {
  const StrategyKind& kind = *std::ranges::find(kStrategyKinds, name, &StrategyKind::name);
  const Tree arguments = parse_json(std::string(json)).value();
  Strategy read{std::string(name), kind.point};
  Policy ignored;
  Faults faults;
  kind.read({Field(arguments, "args", faults), read, ignored.needs, {ignored.notes}});
  EXPECT_EQ(faults.count(), 0U) << name;
  return read;
}

Policy balancing(std::vector<Strategy> strategies) { return {.profiles = {{.strategies = std::move(strategies)}}}; }

// Plans a cycle and takes its evictions to have been made.
std::size_t evictions_in(const Fleet& fleet, const Policy& policy, Memory& memory) {
  CyclePlan plan = plan_cycle({fleet.snapshot, policy, memory}).value();
  memory = std::move(plan.memory);
  memory.note(plan.victims, fleet.snapshot.now);
  return plan.victims.size();
}

TEST(Descheduling, GivesUpOnAMoveThatKeepsFailingUntilSomethingChanges) {
  const Policy policy = balancing({strategy("RemoveDuplicates")});
  Memory memory;
  Fleet stubborn = web_on("aaa");
  EXPECT_EQ(evictions_in(stubborn, policy, memory), 2U);
  EXPECT_EQ(evictions_in(stubborn, policy, memory), 2U);
  EXPECT_EQ(evictions_in(stubborn, policy, memory), 0U);

  Memory copy = memory;
  EXPECT_EQ(evictions_in(web_on("aab"), policy, copy), 1U) << "fewer are left";
  copy = memory;
  EXPECT_EQ(evictions_in(web_on("aaa", "abcd"), policy, copy), 2U) << "a node has joined";
  stubborn.snapshot.now += 24h / 1s;
  EXPECT_EQ(evictions_in(stubborn, policy, memory), 2U) << "a day has passed";
}

TEST(Descheduling, AwaitsAReplacementThatHasNotEvenBeenCreated) {
  Policy policy = balancing({strategy("RemoveDuplicates")});
  policy.unavailable_per_owner = 1;
  Memory memory;
  EXPECT_EQ(evictions_in(web_on("aaaa"), policy, memory), 1U);
  Fleet short_of_one = web_on("aaa");
  EXPECT_EQ(evictions_in(short_of_one, policy, memory), 0U);

  Memory copy = memory;
  EXPECT_EQ(evictions_in(web_on("aaab"), policy, copy), 1U) << "it is Ready";
  short_of_one.snapshot.now += 10min / 1s;
  EXPECT_EQ(evictions_in(short_of_one, policy, memory), 1U) << "the owner was scaled down";
}

TEST(Descheduling, ANodeMustBeHotForCyclesInARow) {
  const Policy policy =
      balancing({strategy("LowNodeLoad", R"({"lowThresholds": {"cpu": 30}, "highThresholds": {"cpu": 60},
      "anomalyCondition": {"consecutiveAbnormalities": 2}})")});
  const auto using_on_a = [](std::int64_t millicores) {
    Fleet fleet = web_on("a", "ab");
    fleet.snapshot.reports = {
        shared(cluster::Report{{"", "a"}, 1000, {{millicores}}, {{{"shop", "pod-000"}, {{900}}}}}),
        shared(cluster::Report{{"", "b"}, 1000})};
    return fleet;
  };
  Memory memory;
  std::vector<std::size_t> evictions;
  for (const std::int64_t millicores : {3000, 3000, 2000, 3000, 3000, 3000, 3000}) {
    evictions.push_back(evictions_in(using_on_a(millicores), policy, memory));
  }
  EXPECT_EQ(evictions, (std::vector<std::size_t>{0, 0, 0, 0, 0, 1, 0}));
}

Fleet any_fleet() {
  Fleet fleet;
  const std::int64_t nodes = 2 + up_to(4);
  for (std::int64_t node = 0; node < nodes; ++node) fleet.add_node(std::to_string(node), 1000 + up_to(5000));
  for (std::int64_t pods = up_to(30); pods > 0; --pods) {
    fleet.add_pod(std::to_string(up_to(3)), std::to_string(up_to(up_to(nodes - 1))), 1 + up_to(900));
  }
  fleet.snapshot.budgets = {shared(cluster::Budget{{"shop", "0"}, Selector{{{"app", {"0"}}}}, true, false, up_to(3)})};
  return fleet;
}

Policy any_policy() {
  Policy policy =
      balancing({strategy("RemoveDuplicates"), strategy("RemovePodsViolatingTopologySpreadConstraint"),
                 strategy("LowNodeUtilization", R"({"thresholds": {"cpu": 30}, "targetThresholds": {"cpu": 60}})"),
                 strategy("HighNodeUtilization", R"({"thresholds": {"cpu": 20}})")});
  std::ranges::rotate(policy.profiles[0].strategies, policy.profiles[0].strategies.begin() + up_to(3));
  policy.profiles[0].protections.node_fit = true;
  policy.per_cycle = up_to(20);
  policy.per_node = up_to(10);
  policy.unavailable_per_owner = 1 + up_to(6);
  return policy;
}

template <class Property>
void holds_always(const Property& property) {
  ::setenv("RC_PARAMS", "seed=1 max_success=500", 0);
  EXPECT_TRUE(rc::check(property));
}

TEST(DeschedulingProperty, NoLimitBudgetOrDestinationIsOverdrawn) {
  holds_always([] {
    const Fleet fleet = any_fleet();
    const Policy policy = any_policy();
    const CyclePlan plan = plan_cycle({fleet.snapshot, policy, {}}).value();
    std::map<std::string, Units> held;
    for (const auto& pod : fleet.snapshot.pods) held[pod->node] += pod->spec->requests.at("cpu");
    std::map<std::string, std::int64_t> counts;
    for (const Victim& victim : plan.victims) {
      RC_ASSERT(++counts[victim.pod->name] == 1);
      RC_ASSERT(++counts["all"] <= *policy.per_cycle);
      RC_ASSERT(++counts["on " + victim.pod->node] <= *policy.per_node);
      RC_ASSERT(++counts["of " + victim.owner] <= *policy.unavailable_per_owner);
      RC_ASSERT(victim.destination->name != victim.pod->node);
      held[victim.destination->name] += victim.pod->spec->requests.at("cpu");
      RC_ASSERT(held[victim.destination->name].count <= victim.destination->allocatable.at("cpu").count);
      RC_ASSERT_FALSE(victim.reason.empty());
    }
    RC_ASSERT(counts["of 0"] <= fleet.snapshot.budgets[0]->disruptions_allowed);
  });
}

TEST(DeschedulingProperty, ARefusalOrAQuestionChangesNoEarlierVictim) {
  holds_always([] {
    const Fleet fleet = any_fleet();
    const Policy policy = any_policy();
    const CyclePlan plan = plan_cycle({fleet.snapshot, policy, {}}).value();
    RC_PRE(!plan.victims.empty());
    const std::int64_t refused = up_to(std::ssize(plan.victims) - 1);
    const cluster::Pod* pod = plan.victims.begin()[refused].pod;
    const CyclePlan again = plan_cycle({fleet.snapshot, policy, {}, {{pod, "no"}}, pod->full_name()}).value();
    RC_ASSERT(std::ssize(again.victims) >= refused);
    RC_ASSERT(std::equal(plan.victims.begin(), plan.victims.begin() + refused, again.victims.begin(),
                         [](const Victim& a, const Victim& b) { return a.pod == b.pod; }));
    RC_ASSERT(std::ranges::count(again.victims, pod, &Victim::pod) == 0);
  });
}

TEST(Times, AreReadAsKubernetesWritesThem) {
  EXPECT_EQ(parse_rfc3339("2024-02-29T12:30:15Z").value(), 1'709'209'815);
  EXPECT_EQ(parse_rfc3339("2024-02-29T14:00:15.999999+01:30").value(), 1'709'209'815);
  EXPECT_EQ(parse_rfc3339("1970-01-01T00:00:00-00:01").value(), 60);
  for (const char* bad : {"", "2024-02-29", "2023-02-29T00:00:00Z", "2024-01-01T24:00:00Z", "2024-01-01T00:00:00",
                          "2024-01-01T00:00:00.", "2024-01-01T00:00:00+1", "2024-01-01T00:00:00Zx"}) {
    EXPECT_FALSE(parse_rfc3339(bad)) << bad;
  }
}

}  // namespace
}  // namespace sublet::descheduler
