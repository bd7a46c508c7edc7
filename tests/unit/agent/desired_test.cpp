#include "state/desired.h"

#include <gtest/gtest.h>

namespace sublet::agent {
namespace {

TEST(GoalOfAQuota, AJobThatFreesItsMemoryIsHeldOnlyByItsOwnersLimit) {
  using kernel::RawValue;
  using enum Target::Kind;
  const struct {
    const char* about;
    Target::Kind kind;
    RawValue original;
    RawValue want;
  } rows[] = {
      {"written after its start", container, RawValue::unlimited(), RawValue::unlimited()},
      {"given through the runtime", container, RawValue::of(80'500), RawValue::unlimited()},
      {"given through the runtime, which rounds up", container, RawValue::of(81'000), RawValue::unlimited()},
      {"an ordinary limit", container, RawValue::of(200'000), RawValue::of(200'000)},
      {"a pod gets nothing through the runtime", pod, RawValue::of(80'500), RawValue::of(80'500)},
  };
  for (const auto& row : rows) {
    const Target target{row.kind};
    const KnobState state{.knob = Knob::cpu_limit, .original = row.original, .persistent = RawValue::of(80'500)};
    std::vector<Skip> declined;
    EXPECT_EQ(goal_of(state, {.target = &target, .is_suspended = true}, declined), row.want) << row.about;
  }
}

}  // namespace
}  // namespace sublet::agent
