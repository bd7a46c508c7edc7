#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>

#include "builders.h"
#include "state/history/history_store.h"
#include "strategies/decide.h"

namespace sublet::agent {
namespace {

constexpr std::int64_t kDate = 1'800'000'000'000;

class History : public testing::Test {
 protected:
  void TearDown() override {
    for (const char* ending : {"", "-wal", "-shm"}) std::filesystem::remove(path + ending);
  }

  static Bytes lendable(StrategyState& state, Instant now, Bytes use) {
    Snapshot snapshot = node_with({service("it's", use)});
    snapshot.pods[0].reserved.memory = 750_MiB;
    snapshot.now = now;
    snapshot.period = 5min;
    strategies::Decision decision = strategies::decide(snapshot, Policy{}, std::move(state));
    state = std::move(decision.state);
    return 1_MiB * ((decision.plan.lendable.memory + 512_KiB).count >> 20);
  }

  const std::string path = fmt::format("{}sublet-history-{}.db", testing::TempDir(), ::getpid());
  HistoryStore store = HistoryStore::open(path).value();
};

TEST_F(History, CarriesTheForecastOverARebootWhateverTheDateDoes) {
  StrategyState learnt;
  Instant now(500h);
  for (int step = 0; step < 100; ++step) lendable(learnt, now += 5min, step == 95 ? 500_MiB : 100_MiB);
  ASSERT_TRUE(store.save(learnt.lending, {now, kDate}));
  const struct {
    const char* about;
    Duration by_the_date;
    Duration counted;
  } rows[] = {{"a quick restart", 10s, 10s},
              {"a long outage", 3h, 3h},
              {"the date set back", -24h, 0s},
              {"the date far ahead", 900'000h, 400h}};
  for (const auto& row : rows) {
    const Instant boot(20s);
    StrategyState recalled{.lending = store.load({boot, kDate + row.by_the_date / 1ms}).value()};
    StrategyState unbroken = learnt;
    unbroken.lending.seen_at.reset();
    const Bytes want = lendable(unbroken, now + row.counted, 100_MiB);
    EXPECT_EQ(lendable(recalled, boot, 100_MiB), want) << row.about;
    EXPECT_GT(want, 50_MiB) << row.about;
    EXPECT_LT(want, 700_MiB) << row.about;
  }
}

TEST_F(History, OutlivesASpellWithoutAPolicy) {
  StrategyState state;
  for (Instant now(1h); now < Instant(2h); now += 5min) lendable(state, now, 100_MiB);
  state = strategies::decide(node_with({}), std::nullopt, std::move(state)).state;
  EXPECT_EQ(lendable(state, Instant(3h), 100_MiB), 700_MiB);
}

TEST_F(History, ReadsAsATraceWhoseTimeOnlyAdvances) {
  for (const std::int64_t time : {5, 9'000'000, 9'000'060, 8'000'000, 8'000'600}) {
    ASSERT_TRUE(store.append({time, std::nullopt, UseSample{.capacity = 9, .services = time}}));
  }
  const Trace trace = store.trace().value();
  std::vector<std::int64_t> times;
  times.reserve(trace.steps.size());
  for (const Trace::Step& step : trace.steps) times.push_back(step.unix_seconds);
  EXPECT_EQ(times, (std::vector<std::int64_t>{7'999'880, 7'999'940, 8'000'000, 8'000'600}));
  EXPECT_EQ(trace.steps[0].readings[1].use, (Resources{std::nullopt, Bytes{9'000'000}}));
}

TEST_F(History, KeepsTwoWeeksOfSamples) {
  Database database = Database::open(path).value();
  ASSERT_TRUE(
      database.run_script("WITH RECURSIVE minutes(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM minutes WHERE n < 20200) "
                          "INSERT INTO samples SELECT n, 0, n, 1, 1, 1, 1, 1, 1, 1 FROM minutes"));
  ASSERT_TRUE(store.append({20'201, UseSample{}}));
  EXPECT_EQ(store.trace().value().steps.size(), 14 * 24 * 60);
}

TEST_F(History, RefusesFiguresThatItCannotHaveWritten) {
  Database database = Database::open(path).value();
  ASSERT_TRUE(
      database.run_script("INSERT INTO peaks VALUES (77, 1, 1); INSERT INTO samples (number, resource, "
                          "unix_seconds) VALUES (1, 0, 5)"));
  EXPECT_TRUE(store.load({}).error().message.ends_with("its forecast is damaged"));
  EXPECT_TRUE(store.trace().error().message.ends_with("its samples are damaged"));
}

}  // namespace
}  // namespace sublet::agent
