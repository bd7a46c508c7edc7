#include "cli/top/widgets.h"

#include <algorithm>

namespace sublet::cli {
namespace {

bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) != 0x80U; }

std::string repeated(std::string_view piece, std::size_t count) {
  std::string text;
  while (count-- > 0) text += piece;
  return text;
}

template <class Quantity>
Line account_bar(const Tree& account, const char* key, Tone tone, std::size_t width, const ViewState& view) {
  constexpr std::size_t kFigures = 15;
  const std::int64_t capacity = account["capacity"].integer().value_or(0);
  const auto amount = account[key].integer();
  const std::string percent = amount && capacity > 0 ? fmt::format("{}%", scale(*amount, 100, capacity)) : "";
  return fitted(
      bar(amount, capacity, width - std::min(width, kFigures), tone, view) +
          Line{{fmt::format(" {:>7}", figure<Quantity>(account[key]))}, {fmt::format(" {:>4}", percent), Tone::faint}},
      width);
}

}  // namespace

std::size_t width_of(const Line& line) {
  std::ptrdiff_t width = 0;
  for (const Span& span : line) width += std::ranges::count_if(span.text, starts_character);
  return static_cast<std::size_t>(width);
}

Line fitted(const Line& line, std::size_t width) {
  const std::size_t needed = width_of(line);
  if (needed <= width) return line + Line{{std::string(width - needed, ' ')}};
  if (width == 0) return {};
  Line cut;
  std::size_t room = width - 1;
  for (const Span& span : line) {
    cut.push_back({"", span.tone});
    for (const char byte : span.text) {
      if (starts_character(byte) && room-- == 0) return cut + Line{{"~", span.tone}};
      cut.back().text += byte;
    }
  }
  return cut;
}

Line operator+(Line left, const Line& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

Line bar(std::optional<std::int64_t> part, std::int64_t whole, std::size_t width, Tone tone, const ViewState& view) {
  const auto cells = static_cast<std::int64_t>(width);
  std::int64_t full = 0;
  if (part > 0 && whole > 0 && cells > 0) {
    full = std::max<std::int64_t>((scale(std::min(*part, whole), 2 * cells, whole) + 1) / 2, 1);
  }
  return {{repeated(view.has_unicode ? "■" : "#", static_cast<std::size_t>(full)), tone},
          {repeated(view.has_unicode ? "·" : ".", static_cast<std::size_t>(cells - full)), Tone::faint}};
}

Frame account_bars(const Tree& accounts, const ViewState& view) {
  constexpr std::size_t kLabel = 10;
  const std::size_t half = (view.width - std::min(view.width, kLabel)) / 2;
  const Tree& cpu = accounts["cpuMilli"];
  const Tree& memory = accounts["memoryBytes"];
  Frame frame{fitted({}, kLabel) + fitted({{"CPU of " + figure<Millicores>(cpu["capacity"]), Tone::strong}}, half) +
              Line{{"MEMORY of " + figure<Bytes>(memory["capacity"]), Tone::strong}}};
  for (const auto& [key, tone] :
       {std::pair{"reserved", Tone::plain}, {"used", Tone::service}, {"lendable", Tone::good}, {"lent", Tone::batch}}) {
    frame.push_back(fitted({{key}}, kLabel) + account_bar<Millicores>(cpu, key, tone, half, view) +
                    account_bar<Bytes>(memory, key, tone, half, view));
  }
  return frame;
}

Line table_line(const std::vector<Column>& columns, const Line& cells, std::size_t first_width, const ViewState& view) {
  const auto cell = [&](std::size_t at) { return cells.empty() ? Span{columns[at].heading, Tone::strong} : cells[at]; };
  Line rest;
  for (std::size_t at = 1; at < columns.size(); ++at) {
    if (view.width < columns[at].least_screen) continue;
    rest.push_back({fmt::format(" {:>{}}", cell(at).text, columns[at].width), cell(at).tone});
    rest.back().text.resize(columns[at].width + 1);
  }
  return fitted({cell(0)}, std::min(first_width, view.width - std::min(view.width, width_of(rest)))) + rest;
}

Span share(const Tree& basis_points) {
  const auto amount = basis_points.amount<BasisPoints>();
  return {figure<BasisPoints>(basis_points), amount >= 20_pct ? Tone::bad : amount >= 5_pct ? Tone::wary : Tone::plain};
}

}  // namespace sublet::cli
