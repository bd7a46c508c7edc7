#include "prom/exposition.h"

#include <gtest/gtest.h>

#include <cmath>

#include "properties.h"

namespace sublet::prom {
namespace {

Result<Exposed> read_page(std::string_view page, Labels labels = {}) {
  return read_exposition(page, {.metric = "took", .labels = std::move(labels)}, 1000);
}

TEST(Exposition, GivesTheGreatestOfTheSeriesThatMatch) {
  const struct {
    const char* page;
    std::optional<double> want;
  } rows[] = {
      {"# HELP took 9\ntook 0.25", 0.25},
      {"took\t2.5e-1 1001\r\ntook_sum 9\r\nmistook 9\r\n", 0.25},
      {"took{quantile=\"0.5\"} 9\ntook{quantile=\"0.990\",} 0.25\n", 0.25},
      {"took{a=\"x\"} 0.1\ntook { a = \"} 9\\\"\" , b=\"\" } 0.25\n", 0.25},
      {"took{quantile=\"0.99\"} NaN\n", std::nullopt},
      {"took -1\n", std::nullopt},
  };
  for (const auto& row : rows) EXPECT_EQ(read_page(row.page).value().value, row.want) << row.page;
  EXPECT_EQ(read_page("took{a=\"x\"} 1\ntook{a=\"y\"} 2\n", {{"a", "x"}})->value, 1);
}

TEST(Exposition, SaysWhyThereIsNoFigure) {
  for (const char* page : {"", "<html>took</html>", "took{quantile=\"0.5\"} 1", "took{a=\"x 1", "took{"}) {
    EXPECT_TRUE(read_page(page).error().message.contains("no series")) << page;
  }
  EXPECT_TRUE(read_page("took 1 999\n").error().message.contains("stale"));
}

TEST(Exposition, RefusesAPageThatWouldHoldUpTheAgent) {
  std::string many;
  while (many.size() < 2 << 20) many += "took 1\n";
  for (const std::string& page : {many, "took{" + std::string(4 << 20, '"')}) {
    EXPECT_TRUE(read_page(page).error().message.contains("more than 1Mi of series"));
  }
}

TEST(Exposition, AHistogramCountsOnlyTheRequestsBetweenTwoReadings) {
  const auto buckets = [](int fast, int slower, int all) {
    const std::string series =
        "took_bucket{{r=\"{3}\",le=\"0.1\"}} {0}\ntook_bucket{{r=\"{3}\",le=\"1\"}} {1}\n"
        "took_bucket{{r=\"{3}\",le=\"+Inf\"}} {2}\n";
    return read_page(fmt::format(fmt::runtime(series), fast, slower, all, "a") +
                     fmt::format(fmt::runtime(series), fast, slower, all, "b"))
        ->buckets;
  };
  const Buckets before = buckets(0, 0, 5000);
  EXPECT_DOUBLE_EQ(quantile_between(before, buckets(100, 100, 5100), 0.99).value(), 0.099);
  EXPECT_DOUBLE_EQ(quantile_between(before, buckets(98, 100, 5100), 0.99).value(), 0.55);
  EXPECT_EQ(quantile_between(before, buckets(0, 0, 5100), 0.99), 2) << "past the last bound";
  EXPECT_EQ(quantile_between(before, buckets(49, 49, 5049), 0.99), std::nullopt) << "too few";
  EXPECT_EQ(quantile_between(before, buckets(200, 200, 200), 0.99), std::nullopt) << "it has restarted";
}

TEST(Exposition, AnyPageGivesAFiniteFigureOrNone) {
  check([] {
    constexpr std::array kPieces = {"took", "_bucket", "{", "}",  "le=", "\"", "+Inf",
                                    "1",    "1e308",   " ", "\n", ",",   "\\"};
    std::string page;
    for (std::int64_t pieces = below(60); pieces > 0; --pieces)
      page += kPieces.at(static_cast<std::size_t>(below(std::ssize(kPieces))));
    const Exposed exposed = read_page(page).value_or(Exposed{});
    RC_ASSERT(std::isfinite(exposed.value.value_or(0)));
    RC_ASSERT(!quantile_between(exposed.buckets, exposed.buckets, 0.99));
  });
}

}  // namespace
}  // namespace sublet::prom
