#include "base/text.h"
#include "cli/top/widgets.h"
#include "properties.h"

namespace sublet::cli {
namespace {

Tree any_figure() {
  const std::vector<Tree> figures{Tree(),         std::int64_t{0},  std::int64_t{-5},
                                  below(100'000), below(INT64_MAX), "\x1b[2J"};
  return figures[static_cast<std::size_t>(below(std::ssize(figures)))];
}

Tree any_words() {
  const std::vector<Tree> words{
      Tree(), "batch", "running", "a\nb\x1b]0;title\a", "žluťoučký kůň", std::string(300, 'x')};
  return words[static_cast<std::size_t>(below(std::ssize(words)))];
}

Tree any_record() {
  Tree figures = Tree::map();
  for (const char* key :
       {"capacity", "reserved", "used", "lendable", "lent", "cpuMilli", "memoryBytes", "cpuWaitBasisPoints"}) {
    figures.add(key, any_figure());
  }
  Tree record = Tree::map({{"usage", figures}, {"limits", figures}, {"cpuMilli", figures}, {"memoryBytes", figures}});
  for (const char* key : {"id", "capacityBytes", "usedBytes", "batchPods"}) record.add(key, any_figure());
  for (const char* key : {"node", "pod", "class", "state", "time", "action", "target", "reason", "plugin"}) {
    record.add(key, any_words());
  }
  return record;
}

Tree any_records() {
  Tree list = Tree::list();
  list.children.assign(static_cast<std::size_t>(below(3) * below(12)), any_record());
  return list;
}

TEST(Top, AnyStatusFitsAnyScreenAndDrivesNoTerminal) {
  check([] {
    Tree status = any_record();
    for (const char* key : {"pods", "recent", "pressures", "nodes"}) status.add(key, any_records());
    status.at("machine").set("numaNodes", any_records());
    const auto size = [](std::int64_t bound) { return static_cast<std::size_t>(below(bound)); };
    ViewState view{size(200), size(50), below(2) == 0, static_cast<Order>(below(4)), static_cast<Pane>(below(4)),
                   size(40)};
    const Frame frame = below(2) == 0 ? draw_node(status, view) : draw_fleet(status, view);
    RC_ASSERT(frame.size() <= *view.height);
    for (const Line& line : frame) {
      RC_ASSERT(width_of(line) == view.width);
      for (const Span& span : line) RC_ASSERT(printable(span.text) == span.text);
    }
  });
}

TEST(Top, ABarIsInProportion) {
  const struct {
    std::optional<std::int64_t> part;
    std::int64_t whole;
    const char* want;
  } rows[] = {{50, 100, "#####....."},          {1, 1000, "#........."},  {0, 100, ".........."},
              {96, 100, "##########"},          {300, 100, "##########"}, {5, 0, ".........."},
              {std::nullopt, 100, ".........."}};
  for (const auto& row : rows) {
    const Line line = bar(row.part, row.whole, 10, Tone::plain, {});
    EXPECT_EQ(line[0].text + line[1].text, row.want);
  }
}

}  // namespace
}  // namespace sublet::cli
