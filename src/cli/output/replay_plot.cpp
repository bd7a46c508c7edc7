#include "cli/output/replay_plot.h"

#include <algorithm>
#include <cmath>

namespace sublet::cli {
namespace {

// The steps in one column of a plot. Amounts are shares of capacity.
struct Column {
  int steps = 0;
  double use = 0;       // The highest.
  double lendable = 0;  // The mean.
  bool overrun = false;
  bool evicted = false;
};

struct Panel {
  std::string title;
  std::vector<Column> columns;
};

std::vector<Column> columns_of(const Trace& trace, const offline::Timeline& timeline, const offline::Lending& lending,
                               const std::vector<std::int64_t>& evicted, std::int64_t width) {
  std::vector<Column> columns(static_cast<std::size_t>(width));
  const std::int64_t start = trace.steps.front().unix_seconds;
  const std::int64_t period = trace.period / 1s;
  const std::int64_t span = trace.steps.back().unix_seconds + period - start;
  for (std::size_t step = 0; step < trace.steps.size(); ++step) {
    if (!timeline.use[step] || timeline.capacity[step] <= 0) continue;
    const auto share = [&](std::int64_t amount) {
      return std::min(static_cast<double>(amount) / static_cast<double>(*timeline.capacity[step]), 1.0);
    };
    // A step lasts until the next, unless there is a gap.
    const std::int64_t from = trace.steps[step].unix_seconds - start;
    const std::int64_t next = step + 1 < trace.steps.size() ? trace.steps[step + 1].unix_seconds - start : span;
    const std::int64_t first = from * width / span;
    const std::int64_t end = std::max((next - from < 2 * period ? next : from + period) * width / span, first + 1);
    for (std::int64_t place = first; place < end; ++place) {
      Column& column = columns[static_cast<std::size_t>(place)];
      column.use = std::max(column.use, share(*timeline.use[step]));
      column.lendable += (share(lending.lendable[step].value_or(0)) - column.lendable) / ++column.steps;
      column.overrun = column.overrun || (timeline.room[step] && lending.lendable[step] > timeline.room[step]);
      column.evicted = column.evicted || (place == first && evicted[step] > 0);
    }
  }
  return columns;
}

std::vector<Panel> panels_of(const Trace& trace, const offline::Timelines& timelines, std::span<const ReplayRun> runs,
                             std::int64_t width) {
  std::vector<Panel> panels;
  for (const auto& [cpu_margin, memory_margin, replay] : runs) {
    panels.push_back({fmt::format("CPU, with a margin of {}", cpu_margin),
                      columns_of(trace, timelines.cpu, replay.cpu, replay.evicted, width)});
    panels.push_back({fmt::format("Memory, with a margin of {}", memory_margin),
                      columns_of(trace, timelines.memory, replay.memory, replay.evicted, width)});
  }
  std::erase_if(panels,
                [](const Panel& panel) { return std::ranges::max(panel.columns, {}, &Column::steps).steps == 0; });
  return panels;
}

std::string date_of(const Trace::Step& step) { return to_rfc3339(step.unix_seconds * 1000).substr(0, 16) + 'Z'; }

char mark_at(const Column& column, double height) {
  if (column.steps == 0) return '?';
  if (height < column.use) return '#';
  return height > 1 - column.lendable ? '.' : ' ';
}

constexpr int kSvgWidth = 900;
constexpr int kSvgHeight = 140;
constexpr int kSvgPanel = kSvgHeight + 66;

// One upright stroke for each column.
std::string strokes(const Panel& panel, const char* colour, std::pair<double, double> (*extent)(const Column&)) {
  std::string path;
  for (std::size_t place = 0; place < panel.columns.size(); ++place) {
    const auto [low, high] = extent(panel.columns[place]);
    if (high > low) path += fmt::format("M{}.5 {:.1f}V{:.1f}", place, (1 - low) * kSvgHeight, (1 - high) * kSvgHeight);
  }
  return fmt::format("<path stroke=\"{}\" shape-rendering=\"crispEdges\" d=\"{}\"/>\n", colour, path);
}

}  // namespace

std::string plot_for_terminal(const Trace& trace, const offline::Timelines& timelines,
                              std::span<const ReplayRun> runs) {
  constexpr int kWidth = 72;
  constexpr int kHeight = 10;
  std::string text;
  for (const Panel& panel : panels_of(trace, timelines, runs, kWidth)) {
    text += fmt::format("\n{}\n", panel.title);
    for (int row = kHeight; row > 0; --row) {
      text += fmt::format("{:>5}|", row % 5 == 0 ? fmt::format("{}% ", row * 100 / kHeight) : "");
      for (const Column& column : panel.columns) text += mark_at(column, (row - 0.5) / kHeight);
      text += "|\n";
    }
    text += "     +";
    for (const Column& column : panel.columns) text += column.evicted ? 'E' : column.overrun ? '!' : '-';
    text += "+\n";
  }
  return text +
         fmt::format(
             "      {:<36}{:>36}\n\n      # used by all but batch   . lendable   ! overrun   E eviction   ? unknown\n",
             date_of(trace.steps.front()), date_of(trace.steps.back()));
}

std::string plot_as_svg(const Trace& trace, const offline::Timelines& timelines, std::span<const ReplayRun> runs) {
  const struct {
    const char* name;
    const char* colour;
    std::pair<double, double> (*extent)(const Column&);
  } layers[] = {
      {"lendable", "#9ecae1", [](const Column& each) { return std::pair(1 - each.lendable, 1.0); }},
      {"used by all but batch", "#404a54", [](const Column& each) { return std::pair(0.0, each.use); }},
      {"overrun", "#e69f00", [](const Column& each) { return std::pair(-0.06, each.overrun ? -0.02 : -1); }},
      {"eviction", "#c0272d", [](const Column& each) { return std::pair(-0.12, each.evicted ? -0.08 : -1); }},
      {"unknown", "#e4e4e4", [](const Column& each) { return std::pair(0.0, each.steps == 0 ? 1.0 : 0.0); }},
  };
  const std::vector<Panel> panels = panels_of(trace, timelines, runs, kSvgWidth);
  std::string svg = fmt::format(
      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{}\" height=\"{}\" font-family=\"sans-serif\" "
      "font-size=\"12\">\n<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n",
      kSvgWidth + 70, 40 + std::ssize(panels) * kSvgPanel);
  for (int left = 50; const auto& layer : layers) {
    svg += fmt::format(
        "<rect x=\"{}\" y=\"12\" width=\"12\" height=\"12\" fill=\"{}\"/><text x=\"{}\" y=\"22\">{}</text>\n", left,
        layer.colour, left + 18, layer.name);
    left += 170;
  }
  for (int top = 60; const Panel& panel : panels) {
    svg += fmt::format("<g transform=\"translate(50 {})\">\n<text y=\"-8\" font-weight=\"bold\">{}</text>\n", top,
                       panel.title);
    for (const auto& layer : layers) svg += strokes(panel, layer.colour, layer.extent);
    for (const int percent : {0, 50, 100}) {
      svg += fmt::format("<text x=\"-6\" y=\"{}\" text-anchor=\"end\">{}%</text>\n",
                         kSvgHeight + 4 - percent * kSvgHeight / 100, percent);
    }
    svg += fmt::format(
        "<rect width=\"{0}\" height=\"{1}\" fill=\"none\" stroke=\"#999\"/>\n"
        "<text y=\"{2}\">{3}</text><text x=\"{0}\" y=\"{2}\" text-anchor=\"end\">{4}</text>\n</g>\n",
        kSvgWidth, kSvgHeight, kSvgHeight + 32, date_of(trace.steps.front()), date_of(trace.steps.back()));
    top += kSvgPanel;
  }
  return svg + "</svg>\n";
}

}  // namespace sublet::cli
