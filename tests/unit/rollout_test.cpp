#include <cmath>

#include "builders.h"
#include "policy/rollout_status.h"
#include "properties.h"
#include "rollout/observer.h"
#include "rollout/progress.h"
#include "rollout/statistics.h"
#include "syntax/printer.h"

namespace sublet::rollout {
namespace {

Rules three_steps() { return {.steps = {{10_pct, 1min}, {50_pct, 1min}, {100_pct, 1min}}}; }

// Pods that stalled for 1% to 4% of their time, and now do for `growth` times that.
Tally pods_stalling(std::int64_t count, double growth) {
  Tally tally;
  for (std::int64_t pod = 0; pod < count; ++pod) {
    const double root = 1000 + 250 * static_cast<double>(pod % 5);
    tally.times[index_of(Signal::memory_stall)].known += Sums::of_one(root, root * std::sqrt(growth));
  }
  tally.events.fill({count, 0});
  return tally;
}

FleetEvidence held_with(const Tally& canary, const Tally& control = pods_stalling(100, 1)) {
  return {.canary = canary, .control = control, .nodes = 1, .held = 1};
}

Tally with_hits(Tally tally, Signal event, std::int64_t hit) {
  tally[event].hit = hit;
  return tally;
}

TEST(RolloutStatistics, GiveTheTextbooksFigures) {
  EXPECT_NEAR(chance_of_so_many({4, 4}, {4, 0}), 1.0 / 70, 1e-9);
  EXPECT_NEAR(chance_of_so_many({4, 3}, {4, 1}), 17.0 / 70, 1e-9);
  EXPECT_NEAR(chance_of_so_many({4, 0}, {4, 2}), 1, 1e-9);
  EXPECT_NEAR(std::log(Ratio{0, 1, 10}.bound(1.96)), 2.228, 0.01);
  EXPECT_NEAR(std::log(Ratio{0, 1, 1000}.bound(-1.96)), -1.962, 0.01);
}

TEST(RolloutJudge, WeighsTheCanaryAgainstTheControlGroup) {
  const Tally calm = pods_stalling(10, 1);
  const struct {
    const char* about;
    FleetEvidence fleet;
    Verdict want;
  } rows[] = {
      {"the same", held_with(calm), Verdict::no_worse},
      {"within the tolerance", held_with(pods_stalling(10, 1.2)), Verdict::no_worse},
      {"doubled", held_with(pods_stalling(10, 2)), Verdict::worse},
      {"both doubled", held_with(pods_stalling(10, 2), pods_stalling(100, 2)), Verdict::no_worse},
      {"only the control group recovered", held_with(calm, pods_stalling(100, 0.5)), Verdict::worse},
      {"doubled, but next to nothing", held_with(pods_stalling(10, 0.002), pods_stalling(100, 0.001)),
       Verdict::no_worse},
      {"too few", held_with(pods_stalling(2, 1)), Verdict::unclear},
      {"one restart", held_with(with_hits(calm, Signal::restarts, 1)), Verdict::no_worse},
      {"three restarts", held_with(with_hits(calm, Signal::restarts, 3)), Verdict::unclear},
      {"five restarts", held_with(with_hits(calm, Signal::restarts, 5)), Verdict::worse},
  };
  for (const auto& row : rows) {
    EXPECT_EQ(judge(row.fleet, {.share = 10_pct}, {}).verdict, row.want) << row.about;
  }
  Rules lenient;
  lenient.ignored[index_of(Signal::memory_stall)] = true;
  EXPECT_EQ(judge(held_with(pods_stalling(10, 2)), {.share = 10_pct}, lenient).verdict, Verdict::no_worse);
}

TEST(RolloutJudge, CondemnsARevisionUnderWhichNodesGoSilent) {
  const Trial trial{"a-2", Unit::nodes, 10_pct};
  FleetEvidence fleet;
  for (int number = 0; number < 100; ++number) {
    const std::string node = fmt::format("node-{}", number);
    fleet.add(trial, node, nullptr, trial.draws(node));
  }
  EXPECT_TRUE(judge(fleet, trial, {}).reason.starts_with("silence is"));
}

TEST(RolloutJudge, WaitsForTheCanarysOwnNodes) {
  const Trial trial{"a-2", Unit::nodes, 10_pct, 1min};
  const auto is_held = [&](Duration canary_watched, bool is_canary_silent) {
    FleetEvidence fleet;
    for (int number = 0; number < 100; ++number) {
      const std::string node = fmt::format("node-{}", number);
      const Evidence seen{.share = trial.share, .watched = trial.draws(node) ? canary_watched : trial.hold};
      fleet.add(trial, node, &seen, is_canary_silent && trial.draws(node));
    }
    return fleet.is_held();
  };
  EXPECT_TRUE(is_held(1min, false));
  EXPECT_FALSE(is_held(10s, false));
  EXPECT_FALSE(is_held(1min, true));
}

TEST(RolloutJudge, DoesNotCountEvidenceOfAnotherStep) {
  const Evidence earlier{.share = 10_pct, .watched = 1h, .canary = pods_stalling(10, 2)};
  FleetEvidence fleet;
  fleet.add({.share = 50_pct}, "a", &earlier, false);
  EXPECT_FALSE(fleet.is_held());
  EXPECT_EQ(fleet.canary.members(), 0);
}

TEST(RolloutJudge, CondemnsARevisionFromWhichHalfOfItsNodesWithdrew) {
  const struct {
    const char* about;
    Unit by;
    BasisPoints share;
    int withdrawn, calm, no_effect;
    Verdict want;
  } rows[] = {
      {"none", Unit::pods, 50_pct, 0, 4, 0, Verdict::no_worse},
      {"under half", Unit::pods, 50_pct, 2, 3, 0, Verdict::no_worse},
      {"half", Unit::pods, 50_pct, 2, 2, 0, Verdict::worse},
      {"all", Unit::pods, 50_pct, 2, 0, 0, Verdict::worse},
      {"half, at the last step", Unit::pods, 100_pct, 1, 1, 0, Verdict::worse},
      {"half of those that it changes", Unit::pods, 50_pct, 2, 2, 20, Verdict::worse},
      {"under half of the canary's", Unit::nodes, 10_pct, 2, 3, 0, Verdict::no_worse},
      {"half of the canary's", Unit::nodes, 10_pct, 3, 3, 0, Verdict::worse},
  };
  for (const auto& row : rows) {
    const Trial trial{"a-2", row.by, row.share};
    FleetEvidence fleet;
    // As at a later step, where a node that has withdrawn reports nothing else.
    for (int number = 0, added = 0; added < row.withdrawn + row.calm + row.no_effect; ++number) {
      const std::string node = fmt::format("node-{}", number);
      Evidence seen{.share = row.share};
      if (row.by == Unit::nodes && !trial.draws(node)) {
        seen.control = pods_stalling(10, 1);
      } else if (added++ < row.withdrawn) {
        seen.withdrawn = "a/b was killed for memory";
      } else if (added <= row.withdrawn + row.calm) {
        seen.canary = seen.control = pods_stalling(10, 1);
      } else {
        seen.has_no_effect = true;
      }
      fleet.add(trial, node, &seen, false);
    }
    EXPECT_EQ(judge(fleet, trial, {}).verdict, row.want) << row.about;
  }
}

// What the controller reads of a node with that many services and batch pods, all in one group.
Evidence reported_by(const std::string& node, const Trial& trial, int services, int batch) {
  std::vector<Reading> readings;
  for (int number = 0; number < services + batch; ++number) {
    const std::string name = fmt::format("shop/{}", number);
    readings.push_back({name, name, number < services, {0_pct, 0_pct, 1_pct}});
  }
  Observer observer(node);
  observer.follow(std::array{Assignment{trial}});
  observer.record(readings, 10s);
  observer.note(readings.back().uid, Signal::evictions);
  return read_evidence(to_tree(observer.evidence().front()));
}

TEST(RolloutEvidence, CountsOnlyServicesInAGroupsSizeAndAnyPodsEviction) {
  const Tally pods = reported_by("node", {"a-2", Unit::pods, 100_pct}, 2, 7).canary;
  EXPECT_EQ(pods.services(), 2);
  EXPECT_EQ(std::pair(pods[Signal::evictions].hit, pods[Signal::evictions].members), std::pair(1L, 9L));
  EXPECT_EQ(judge(held_with(pods), {.share = 10_pct}, {}).reason,
            "2 services report in the canary and 100 in the control group, and each needs 3");

  const Trial by_nodes{"a-2", Unit::nodes, 100_pct};
  EXPECT_EQ(reported_by("node", by_nodes, 2, 7).canary.services(), 1);
  const Tally only_batch = reported_by("node", by_nodes, 0, 7).canary;
  EXPECT_EQ(std::pair(only_batch.services(), only_batch[Signal::evictions].hit), std::pair(0L, 1L));
  EXPECT_EQ(judge(held_with(only_batch, {}), by_nodes, {}).verdict, Verdict::unclear);
}

State through_its_status(const State& state) {
  const Tree status = to_status(state, {}, "now");
  Faults faults;
  State read = read_rollout_state({status, "status", faults});
  RC_ASSERT(faults.result().has_value());
  RC_ASSERT(to_json_line(to_status(read, {}, "now")) == to_json_line(status));
  return read;
}

// Some moves start from what was stored, as a new leader's would.
TEST(RolloutProgress, NeverSkipsOrRepeatsAStep) {
  check([] {
    Wanted wanted{"uid", "{}\n", three_steps(), true};
    State state = follow_spec({}, {"uid", "{}\n"}, "now");
    for (int move = 0; move < 30; ++move) {
      const State before = below(10) == 0 ? through_its_status(state) : state;
      const auto order = static_cast<Order>(below(6));
      const std::int64_t kind = below(4);
      if (kind == 0) wanted.settings = to_json_line(Tree::map({{"a", below(3)}}));
      const FleetEvidence fleet = held_with(pods_stalling(10, below(4) == 0 ? 2 : 1));
      state = kind == 0   ? follow_spec(before, wanted, "now")
              : kind == 1 ? obey(before, order, wanted, "now").value_or(before)
                          : follow_evidence(before, *wanted.rules, fleet, "now");
      if (state.canary) {
        const bool is_same = before.canary && before.canary->trial.id == state.canary->trial.id;
        const std::int64_t moved = state.canary->step - (is_same ? before.canary->step : 0);
        RC_ASSERT(moved == 1 || (moved == 0 && is_same));
        RC_ASSERT(state.canary->revision.number > state.history.back().number);
        RC_ASSERT(!is_same || kind == 1 || before.phase != Phase::paused || moved == 0);
      }
      if (state.stable->number != before.stable->number) {
        RC_ASSERT(before.canary->step == 3 || (kind == 1 && order == Order::promote_fully));
      }
      RC_ASSERT(state.history.size() <= 10U);
    }
  });
}

// Ten services, of which the first `drawn` are in the canary. Each stalled for the same share of its time before the
// trial.
class WatchedNode {
 public:
  explicit WatchedNode(std::size_t drawn, Duration past = 1min, BasisPoints stalled = 1_pct) {
    for (int number = 0; readings_.size() < 10; ++number) {
      const std::string name = fmt::format("shop/{}", number);
      if (trial_.draws(name) == (readings_.size() < drawn)) {
        readings_.push_back({name, name, true, {0_pct, 0_pct, stalled}});
      }
    }
    live(past);
    observer_.follow(std::array{Assignment{trial_}});
  }

  void stall(std::size_t from, std::size_t to, BasisPoints share = 30_pct) {
    for (; from < to; ++from) readings_.at(from).shares[index_of(Signal::memory_stall)] = share;
  }
  void kill_first(bool is_habitual) { observer_.note(readings_.front().uid, Signal::oom_kills, is_habitual); }
  void widen() { observer_.follow(std::array{Assignment{{trial_.id, trial_.by, 100_pct}}}); }
  Evidence live(Duration time) {
    for (; time > 0s; time -= 5s) observer_.record(readings_, 5s);
    const std::vector<Evidence> all = observer_.evidence();
    return all.empty() ? Evidence{} : all.front();
  }

 private:
  Trial trial_{"a-2", Unit::pods, 50_pct};
  Observer observer_{"node"};
  std::vector<Reading> readings_;
};

TEST(RolloutGuard, WithdrawsOnlyFromPlainHarmToTheCanary) {
  const struct {
    const char* about;
    std::size_t drawn, stalled_from, stalled_to;
    Duration lasting;
    bool withdraws;
  } rows[] = {
      {"a quarter of the canary", 4, 0, 1, 30s, true}, {"not yet", 4, 0, 4, 25s, false},
      {"one of five", 5, 0, 1, 2min, false},           {"one of five, for long", 5, 0, 1, 3min, true},
      {"the control group", 4, 4, 10, 10min, false},   {"the whole node", 4, 0, 10, 10min, false},
  };
  for (const auto& row : rows) {
    WatchedNode node(row.drawn);
    node.stall(row.stalled_from, row.stalled_to);
    EXPECT_EQ(!node.live(row.lasting).withdrawn.empty(), row.withdraws) << row.about;
  }
}

TEST(RolloutGuard, AllowsForARiseThatTheControlGroupShares) {
  const struct {
    const char* about;
    BasisPoints canary, control;
    bool withdraws;
  } rows[] = {
      {"sixfold, alone", 12_pct, 2_pct, true},
      {"sixfold, as the rest doubles", 12_pct, 4_pct, false},
      {"elevenfold, as the rest doubles", 22_pct, 4_pct, true},
      {"elevenfold, as the rest quadruples", 22_pct, 8_pct, true},
      {"fourfold, as the rest halves", 8_pct, 1_pct, false},
  };
  for (const auto& row : rows) {
    WatchedNode node(2, 1min, 2_pct);
    node.stall(0, 2, row.canary);
    node.stall(2, 10, row.control);
    EXPECT_EQ(!node.live(1min).withdrawn.empty(), row.withdraws) << row.about;
  }
  WatchedNode busy(2, 1min, 15_pct);
  busy.stall(0, 2, 95_pct);
  busy.stall(2, 10, 30_pct);
  EXPECT_NE(busy.live(1min).withdrawn, "") << "it cannot rise tenfold";
}

TEST(RolloutGuard, MindsALongStallInAServiceWithNoPast) {
  WatchedNode node(4, 0s);
  node.stall(0, 1);
  EXPECT_EQ(node.live(175s).withdrawn, "");
  EXPECT_TRUE(node.live(5s).withdrawn.ends_with(" is 30%"));
}

TEST(RolloutGuard, MindsANewOomKillAndSitsTheLaterStepsOut) {
  WatchedNode node(2);
  node.live(10s);
  node.kill_first(true);
  EXPECT_EQ(node.live(5s).withdrawn, "");
  node.kill_first(false);
  const Evidence seen = node.live(5s);
  EXPECT_TRUE(seen.withdrawn.ends_with("was killed for memory"));
  EXPECT_EQ(std::pair(seen.canary.members(), seen.control.members()), std::pair(2L, 8L));
  node.widen();
  const Evidence later = node.live(1min);
  EXPECT_EQ(later.withdrawn, seen.withdrawn);
  EXPECT_EQ(later.canary.members(), 0);
}

}  // namespace
}  // namespace sublet::rollout
