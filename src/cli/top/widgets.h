#pragma once

#include "cli/top/frame.h"

namespace sublet::cli {

std::size_t width_of(const Line& line);
// Cut short, or padded with spaces.
Line fitted(const Line& line, std::size_t width);
Line operator+(Line left, const Line& right);

// Anything above nothing shows.
Line bar(std::optional<std::int64_t> part, std::int64_t whole, std::size_t width, Tone tone, const ViewState& view);

// Reserved, used, lendable and lent, for CPU and for memory, beneath a heading.
Frame account_bars(const Tree& accounts, const ViewState& view);

struct Column {
  std::string heading;
  std::size_t width = 0;         // The first column takes what the others leave.
  std::size_t least_screen = 0;  // It is left out of a narrower one.
};

// The cells after the first are aligned to the right. Given none, it draws the headings.
Line table_line(const std::vector<Column>& columns, const Line& cells, std::size_t first_width, const ViewState& view);

// "-" for a figure that is not known.
template <class Quantity>
std::string figure(const Tree& count) {
  const auto amount = count.amount<Quantity>();
  return amount ? to_string(*amount) : "-";
}

// Coloured once it is enough to matter.
Span share(const Tree& basis_points);

}  // namespace sublet::cli
