#include <gtest/gtest.h>

#include "base/file.h"
#include "base/quantity.h"
#include "base/text.h"
#include "builders.h"

namespace sublet {
namespace {

TEST(Quantity, ReadsEverySpellingThatKubernetesAccepts) {
  const std::pair<const char*, std::int64_t> rows[] = {
      {"0", 0},
      {"128974848", 128'974'848},
      {"129e6", 129'000'000},
      {"129M", 129'000'000},
      {"123Mi", 128'974'848},
      {"128974848000m", 128'974'848},
      {"1.5Gi", 1'610'612'736},
      {"+.5Ki", 512},
      {"5.k", 5000},
      {"1E", 1'000'000'000'000'000'000},
      {"1E3", 1000},
      {"1e+3", 1000},
      {"15e-1", 2},
      {"1n", 1},
      {"7Ei", 8'070'450'532'247'928'832},
      {"-0", 0},
      {"1.00000000000000000000001", 2},
      {"000000000000000000000042", 42},
  };
  for (const auto& [text, bytes] : rows)
    EXPECT_EQ(parse_kubernetes_memory(text).value_or(Bytes{-1}), Bytes{bytes}) << text;
  EXPECT_EQ(parse_kubernetes_cpu("0.1").value(), 100_mcpu);
  EXPECT_EQ(parse_kubernetes_cpu("137482917n").value(), 138_mcpu);
}

TEST(Quantity, RefusesWithASuggestion) {
  const std::pair<const char*, const char*> rows[] = {
      {"2GB", R"(did you mean "2Gi"?)"},
      {"2 Gi", R"(did you mean "2Gi"?)"},
      {"512m", R"(did you mean "512Mi"?)"},
      {"1K", R"(did you mean "1Ki"?)"},
      {"", "write it like"},
      {"lots", "write it like"},
      {"1e", "write it like"},
      {"-1Gi", "negative"},
      {"8Ei", "too large"},
      {"1e999999", "too large"},
  };
  for (const auto& [text, advice] : rows) {
    const auto parsed = parse_memory(text);
    ASSERT_FALSE(parsed) << text;
    EXPECT_TRUE(parsed.error().message.contains(advice)) << parsed.error().message;
  }
  EXPECT_FALSE(parse_cpu("2Gi"));
  EXPECT_FALSE(parse_cpu("50%"));
}

TEST(Percent, NeedsItsSign) {
  EXPECT_EQ(parse_percent("12.5%").value(), BasisPoints{1250});
  EXPECT_EQ(parse_percent("85 %").value(), 85_pct);
  EXPECT_EQ(parse_percent("85").error().message, R"("85" has no unit; did you mean "85%"?)");
  EXPECT_EQ(parse_percent("0.85").error().message, R"("0.85" has no unit; did you mean "85%"?)");
  EXPECT_FALSE(parse_percent("2Gi"));
}

TEST(Duration, AddsUpItsParts) {
  EXPECT_EQ(parse_duration("500ms").value(), 500ms);
  EXPECT_EQ(parse_duration("1m30s").value(), 90s);
  EXPECT_EQ(parse_duration("1.5h").value(), 90min);
  EXPECT_EQ(parse_duration("0").value(), 0s);
  EXPECT_EQ(parse_duration("10").error().message, R"("10" has no unit; did you mean "10s"?)");
  for (const char* bad : {"", "s", "10sec", "-1s", "1d", "99999999999999h"}) EXPECT_FALSE(parse_duration(bad)) << bad;
}

TEST(Amount, SaturatesInsteadOfWrapping) {
  constexpr Bytes kLargest{std::numeric_limits<std::int64_t>::max()};
  EXPECT_EQ(kLargest + 1_GiB, kLargest);
  EXPECT_EQ(kLargest * 2, kLargest);
  EXPECT_EQ(share_of(kLargest, 100_pct), kLargest);
}

TEST(Amount, PrintsForPeople) {
  EXPECT_EQ(to_string(1536_MiB), "1.5Gi");
  EXPECT_EQ(to_string(100_MiB), "100Mi");
  EXPECT_EQ(to_string(0_MiB), "0B");
  EXPECT_EQ(to_string(2000_mcpu), "2");
  EXPECT_EQ(to_string(250_mcpu), "250m");
  EXPECT_EQ(to_string(BasisPoints{1250}), "12.5%");
}

TEST(Text, CannotForgeALineOrDriveATerminal) {
  EXPECT_EQ(printable("a\nb\x1b[2J"), R"(a\x0ab\x1b[2J)");
  EXPECT_EQ(printable("caf\xc3\xa9 \xf0\x9f\x98\x80"), "caf\xc3\xa9 \xf0\x9f\x98\x80");
  EXPECT_EQ(printable("\xc2\x9b"), R"(\xc2\x9b)");
  EXPECT_EQ(printable("\xff\xc3"), R"(\xff\xc3)");
}

TEST(Text, HasAWordOnlyWhole) {
  EXPECT_TRUE(has_word("cpuset cpu memory\n", ' ', "memory"));
  EXPECT_TRUE(has_word("rw,cpu,cpuacct", ',', "cpu"));
  EXPECT_FALSE(has_word("rw,cpuacct,cpuset", ',', "cpu"));
  EXPECT_FALSE(has_word("", ' ', ""));
}

TEST(Text, SuggestsOnlyANearWord) {
  constexpr std::string_view kWords[] = {"evictAt", "holdAt", "cpu"};
  EXPECT_EQ(closest("evict_at", kWords), "evictAt");
  EXPECT_EQ(closest("CPU", kWords), "cpu");
  EXPECT_EQ(closest("threshold", kWords), std::nullopt);
}

TEST(Path, IsWithinOnlyAtAWholeName) {
  EXPECT_TRUE(is_within("/a/b", "/a"));
  EXPECT_TRUE(is_within("/a", "/a"));
  EXPECT_TRUE(is_within("/a", "/"));
  EXPECT_FALSE(is_within("/ab", "/a"));
  EXPECT_FALSE(is_within("/a", ""));
}

}  // namespace
}  // namespace sublet
