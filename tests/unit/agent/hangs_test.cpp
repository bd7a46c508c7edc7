#include "agent/watchdog/hangs.h"

#include <gtest/gtest.h>

namespace sublet::agent {
namespace {

TEST(Hangs, CountsOnlyTheSilenceThatIsTheAgentsOwnDoing) {
  const ThreadState before{'S', 5s, 100};
  const struct {
    const char* about;
    ThreadState now;
    Duration want;
  } rows[] = {
      {"stopped", {'T', 5s, 100}, 1s},
      {"deadlocked", {'S', 5s, 100}, 1s},
      {"polling for what never comes", {'S', 5s + 10ms, 150}, 1s},
      {"stuck in the kernel", {'D', 5s, 100}, 1s},
      {"spinning", {'R', 6s, 100}, 1s},
      {"starved of CPU", {'R', 5s, 100}, 0s},
      {"given a little CPU", {'R', 5s + 20ms, 100}, 20ms},
      {"paging, and getting on", {'D', 5s + 10ms, 140}, 10ms},
      {"the watchdog was itself held up", {'R', 1h, 100}, 1s},
  };
  for (const auto& row : rows) EXPECT_EQ(time_wasted(before, row.now), row.want) << row.about;
}

TEST(Hangs, ReadsAThreadsStateWhateverItsName) {
  const char* stat = "4242 (a) R (b) T 1 4242 4242 0 -1 4194560 911 0 0 0 31 12 0 0 20 0 9 0\n";
  const char* status = "Name:\tsublet\nvoluntary_ctxt_switches:\t77\nnonvoluntary_ctxt_switches:\t3\n";
  const ThreadState state = parse_thread_state(stat, status).value_or(ThreadState{});
  EXPECT_EQ(std::tuple(state.letter, state.cpu_time, state.switches), std::tuple('T', 430ms, 77));
  EXPECT_FALSE(parse_thread_state("", status));
  EXPECT_FALSE(parse_thread_state(stat, ""));
}

}  // namespace
}  // namespace sublet::agent
