#pragma once

#include <optional>

#include "cli/output/terminal.h"
#include "syntax/tree.h"

// `sublet top` draws a status as lines of text, without a terminal. Only screen.cpp knows of one.
namespace sublet::cli {

struct Span {
  std::string text;  // Printable.
  Tone tone = Tone::plain;
};

using Line = std::vector<Span>;
using Frame = std::vector<Line>;

enum class Order { cpu, memory, wait, name };
enum class Pane { all, services, batch, actions };

struct ViewState {
  std::size_t width = 80;
  std::optional<std::size_t> height;  // None when all is to be printed.
  bool has_unicode = false;
  Order order = Order::cpu;
  Pane pane = Pane::all;
  std::size_t row = 0;  // The first that a single pane shows, or the chosen node. Drawing keeps it in range.
};

// No line is wider than the view, and there are no more than its height.
Frame draw_node(const Tree& status, ViewState& view);
Frame draw_fleet(const Tree& fleet, ViewState& view);

// In the order in which they are drawn.
std::vector<const Tree*> nodes_in_order(const Tree& fleet, Order order);

}  // namespace sublet::cli
