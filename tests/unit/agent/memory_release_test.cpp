#include "agent/memory_release.h"

#include <gtest/gtest.h>

namespace sublet::agent {
namespace {

TEST(MemoryRelease, IsStuckASecondAfterItsLastNewLow) {
  const Instant killed{1h};
  MemoryRelease release(killed);
  release.sample(900_MiB, killed + 50ms);
  release.sample(800_MiB, killed + 900ms);
  release.sample(850_MiB, killed + 1200ms);
  release.sample(810_MiB, killed + 1500ms);
  EXPECT_EQ(release.least(), 800_MiB);
  EXPECT_FALSE(release.is_stuck(killed + 1899ms));
  EXPECT_TRUE(release.is_stuck(killed + 1900ms));
  release.sample(700_MiB, killed + 5s);
  EXPECT_FALSE(release.is_stuck(killed + 5s));
}

}  // namespace
}  // namespace sublet::agent
