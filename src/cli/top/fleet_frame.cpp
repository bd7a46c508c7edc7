#include <algorithm>

#include "base/text.h"
#include "cli/top/widgets.h"

namespace sublet::cli {
namespace {

Span state_of_node(const Tree& node) {
  if (node["stale"].text == "true") return {"stale", Tone::bad};
  if (node["state"].is_null()) return {"no agent", Tone::faint};
  const std::string& state = node["state"].text;
  return {is_alphanumeric_or(state, "") ? state : "?", state == "Active" ? Tone::good : Tone::wary};
}

Line node_cells(const Tree& node) {
  const Tree& cpu = node["cpuMilli"];
  const Tree& memory = node["memoryBytes"];
  const std::size_t issues = node["issues"].children.size();
  return {{printable(node["node"].text)},
          state_of_node(node),
          {figure<Millicores>(cpu["used"])},
          {figure<Millicores>(cpu["lendable"]), Tone::faint},
          {figure<Millicores>(cpu["lent"]), Tone::batch},
          {figure<Bytes>(memory["used"])},
          {figure<Bytes>(memory["lendable"]), Tone::faint},
          {figure<Bytes>(memory["lent"]), Tone::batch},
          {node["batchPods"].integer() ? node["batchPods"].text : "-"},
          {std::to_string(issues), issues > 0 ? Tone::wary : Tone::faint}};
}

}  // namespace

// Waiting is not reported, so that order puts the nodes with issues first.
std::vector<const Tree*> nodes_in_order(const Tree& fleet, Order order) {
  std::vector<const Tree*> nodes;
  for (const Tree& node : fleet["nodes"].children) nodes.push_back(&node);
  std::ranges::stable_sort(nodes, std::greater(), [&](const Tree* node) -> std::optional<std::int64_t> {
    if (order == Order::name) return 0;
    if (order == Order::wait) return std::ssize((*node)["issues"].children);
    return (*node)[order == Order::cpu ? "cpuMilli" : "memoryBytes"]["lent"].integer();
  });
  return nodes;
}

Frame draw_fleet(const Tree& fleet, ViewState& view) {
  const std::vector<const Tree*> nodes = nodes_in_order(fleet, view.order);
  const auto troubled =
      std::ranges::count_if(nodes, [](const Tree* node) { return !(*node)["issues"].children.empty(); });
  Frame frame{{{counted(nodes.size(), "node"), Tone::strong},
               {troubled > 0 ? fmt::format(", {} with issues", troubled) : "", Tone::wary},
               {"  as they last reported", Tone::faint}}};
  std::ranges::move(account_bars(fleet, view), std::back_inserter(frame));
  const std::vector<Column> columns{{"NODE"},         {"STATE", 8},     {"CPU", 6},           {"LENDABLE", 8, 100},
                                    {"LENT", 6},      {"MEMORY", 7},    {"LENDABLE", 8, 100}, {"LENT", 7},
                                    {"BATCH", 5, 70}, {"ISSUES", 6, 60}};
  std::size_t widest = 20;
  for (const Tree* node : nodes) widest = std::max(widest, (*node)["node"].text.size());
  frame.emplace_back();
  frame.push_back(table_line(columns, {}, widest, view));

  view.row = std::min(view.row, std::max<std::size_t>(nodes.size(), 1) - 1);
  const std::size_t height = view.height.value_or(SIZE_MAX);
  const std::size_t room = std::max<std::size_t>(height - std::min(height, frame.size() + 1), 1);
  const std::size_t first = view.row / room * room;
  for (std::size_t at = first; at < nodes.size() && at - first < room; ++at) {
    frame.push_back(table_line(columns, node_cells(*nodes[at]), widest, view));
    for (Span& span : frame.back()) span.tone = view.height && at == view.row ? Tone::chosen : span.tone;
  }
  if (view.height && !nodes.empty() && !(*nodes[view.row])["issues"].children.empty()) {
    const Tree& issue = (*nodes[view.row])["issues"].children.front();
    frame.push_back({{printable(fmt::format("{}: {}", issue["kind"].text, issue["detail"].text)), Tone::wary}});
  }
  frame.resize(std::min(frame.size(), height));
  for (Line& line : frame) line = fitted(line, view.width);
  return frame;
}

}  // namespace sublet::cli
