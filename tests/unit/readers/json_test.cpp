#include "syntax/json.h"

#include <gtest/gtest.h>

#include <random>

#include "syntax/parser.h"
#include "syntax/printer.h"

namespace sublet {
namespace {

// The tree as one line of JSON, or the error.
std::string shown(const Result<Tree>& tree) {
  if (!tree) return tree.error().message;
  const std::string line = to_json_line(*tree);
  return line.substr(0, line.size() - 1);
}

TEST(Json, ReadsEachKindOfValue) {
  const struct {
    const char* text;
    const char* want;
  } rows[] = {
      {R"( {"a" : [1 , -2, true, false, null, {}, []] } )", R"({"a":[1,-2,true,false,null,{},[]]})"},
      {R"({"\u0061\/":"\ud83d\ude00\n\u0000"})", R"({"a/":"\ud83d\ude00\n\u0000"})"},
      {"[1.5,1e-3,9223372036854775808]", R"(["1.5","1e-3","9223372036854775808"])"},
      {"7\n", "7"},
      {"null", "null"},
      {R"("")", R"("")"},
  };
  for (const auto& row : rows) EXPECT_EQ(shown(parse_json(row.text)), row.want);
}

TEST(Json, RefusesAllElse) {
  for (const char* text : {"",    " ",  "{",      "[1", "[1,]",  "{} {}",    "1,2",    "1],[2",    "1]",       "]",
                           "nul", "01", "1.",     "-",  "1e",    "truely",   "a: 1",   R"({"a"})", R"({a:1})", "'a'",
                           "[1}", "\"", "<html>", "{]", "[1 2]", "\"\xff\"", "\"\n\"", R"("\x")",  R"({"a":})"}) {
    EXPECT_EQ(shown(parse_json(text)), "not valid JSON") << text;
  }
}

TEST(Json, LimitsNesting) {
  const auto nested = [](std::size_t depth) { return std::string(depth, '[') + std::string(depth, ']'); };
  EXPECT_EQ(shown(parse_json(nested(64))), nested(64));
  EXPECT_EQ(shown(parse_json(nested(65))), "JSON nested deeper than the limit of 64 levels");
  EXPECT_EQ(shown(parse_json(R"({"skipped":)" + nested(5000) + R"(,"a":1})", {"", {{"a"}}})), R"({"a":1})");
}

TEST(Json, KeepsOnlyWhatTheMaskNames) {
  const FieldMask mask{"", {{"items", {{"name"}, {"spec"}, {"labels", {{"a/b"}}}}}, {"absent"}}};
  const char* text = R"({"kind":"List","items":[{"x":[{"name":1}],"name":"a","spec":{"all":{"of":[1]}}},)"
                     R"({"labels":{"c":"d","a\/b":"e"}},{"labels":null}]})";
  EXPECT_EQ(shown(parse_json(text, mask)),
            R"({"items":[{"name":"a","spec":{"all":{"of":[1]}}},{"labels":{"a/b":"e"}},{"labels":null}]})");
}

Tree any_tree(std::mt19937& random, int depth) {
  const char* const texts[] = {"", "a", "true", "12", "null", "\"\\/", "\n\t\x01", "é€😀", "{[,:]}", " # "};
  const auto kind = depth == 0 ? 4 + random() % 2 : random() % (depth < 4 ? 6 : 4);
  if (kind == 0) return {};
  if (kind == 1) return random() % 2 == 0;
  if (kind == 2) return static_cast<std::int64_t>(random() << 32 | random()) >> random() % 64;
  if (kind == 3) return std::string(texts[random() % 10]) + texts[random() % 10];
  Tree tree = kind == 4 ? Tree::list() : Tree::map();
  for (auto count = random() % 5; count > 0; --count) {
    tree.add(texts[random() % 10] + std::to_string(count), any_tree(random, depth + 1));
  }
  return tree;
}

TEST(JsonProperty, AgreesWithTheReaderOfFiles) {
  std::mt19937 random(1);
  for (int round = 0; round < 500; ++round) {
    const Tree tree = Tree::map({{"root", any_tree(random, 0)}});
    const std::string text = round % 2 == 0 ? to_json(tree) : to_json_line(tree);
    ASSERT_EQ(shown(parse_json(text)), shown(tree));
    ASSERT_EQ(shown(parse_json(text)), shown(parse_document(text, "any.json")));
  }
}

TEST(JsonProperty, RefusesWhatIsCutShortAndSurvivesDamage) {
  std::mt19937 random(2);
  const FieldMask mask{"", {{"a1"}, {"1", {{"a2"}}}}};
  const std::string_view damage = R"({}[]",:\ 1n)";
  for (int round = 0; round < 5000; ++round) {
    std::string text = shown(any_tree(random, 0));
    const std::string cut = text.substr(0, random() % text.size());
    ASSERT_FALSE(parse_json(cut)) << cut;
    ASSERT_FALSE(parse_json(cut, mask)) << cut;
    for (auto count = 1 + random() % 3; count > 0; --count)
      text[random() % text.size()] = damage[random() % damage.size()];
    const bool readable = parse_json(text, mask).has_value();
    ASSERT_TRUE(readable || !parse_json(text)) << text;
  }
}

}  // namespace
}  // namespace sublet
