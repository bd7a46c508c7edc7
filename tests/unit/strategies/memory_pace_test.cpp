#include "strategies/memory/memory_pace.h"

#include <gtest/gtest.h>

namespace sublet::strategies {
namespace {

constexpr Millicores kManyCores = 64000_mcpu;

MemoryBound large_node(Bytes used, Bytes growth_per_second = {}) {
  return {.capacity = 1000_GiB, .used = used, .growth_per_second = growth_per_second};
}

TEST(MemoryPace, CrossingAStepCallsForARoundHoweverSmallTheMove) {
  for (const Bytes step : {850_GiB, 900_GiB, 970_GiB}) {
    EXPECT_TRUE(calls_for_a_round({}, large_node(step - 1_MiB), large_node(step)));
    EXPECT_FALSE(calls_for_a_round({}, large_node(step - 2_MiB), large_node(step - 1_MiB)));
    EXPECT_FALSE(calls_for_a_round({}, large_node(step), large_node(step + 1_MiB)));
    EXPECT_FALSE(calls_for_a_round({}, large_node(step), large_node(step - 1_MiB)));
  }
}

TEST(MemoryPace, ALargerMoveIsLetPassFarFromTheSteps) {
  EXPECT_FALSE(calls_for_a_round({}, large_node(500_GiB), large_node(505_GiB)));
  EXPECT_TRUE(calls_for_a_round({}, large_node(500_GiB), large_node(510_GiB)));
  EXPECT_TRUE(calls_for_a_round({}, large_node(860_GiB), large_node(865_GiB)));
  EXPECT_TRUE(calls_for_a_round({}, large_node(860_GiB), {}));
}

TEST(MemoryPace, AnEvictionIsNearOnlyWhenUseIsCloseAndGrowing) {
  EXPECT_TRUE(is_about_to_evict({}, large_node(899_GiB, 1_GiB)));
  EXPECT_FALSE(is_about_to_evict({}, large_node(899_GiB, 100_MiB)));
  EXPECT_FALSE(is_about_to_evict({}, large_node(800_GiB, 100_GiB)));
  EXPECT_FALSE(is_about_to_evict({}, large_node(901_GiB, 1_GiB)));
}

TEST(MemoryPace, AStillNodeIsLookedAtOnlyAsOftenAsItCouldFill) {
  EXPECT_EQ(time_to_next_look({}, large_node(900_GiB - 1_MiB), kManyCores), std::nullopt);
  EXPECT_EQ(time_to_next_look({}, large_node(984_GiB), kManyCores), 500ms);
  EXPECT_EQ(time_to_next_look({}, large_node(1001_GiB), kManyCores), 10ms);
  EXPECT_EQ(time_to_next_look({}, {}, kManyCores), std::nullopt);
}

TEST(MemoryPace, SteadyGrowthIsSeenAtAStepWithinTheShortestGap) {
  for (const Bytes rate : {10_MiB, 100_MiB, 1_GiB, 10_GiB}) {
    Bytes used = 900_GiB - rate * 4 - 1_MiB;
    int looks = 0;
    for (; used < 900_GiB; ++looks) {
      const Duration wait = time_to_next_look({}, large_node(used, rate), kManyCores).value_or(1s);
      used += Bytes{scale(rate.count, wait.count(), Duration(1s).count())};
    }
    EXPECT_LE(used - 900_GiB, rate / 200);
    EXPECT_LE(looks, 15);
  }
}

}  // namespace
}  // namespace sublet::strategies
