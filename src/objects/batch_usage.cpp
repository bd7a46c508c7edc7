#include "objects/batch_usage.h"

#include <algorithm>

#include "base/text.h"

namespace sublet {
namespace {

constexpr std::array<std::string_view, 10> kFigureKeys = {
    "usedCoreSeconds", "requestedCoreSeconds", "usedGibSeconds", "requestedGibSeconds", "lostCoreSeconds",
    "evictions",       "waitedSeconds",        "overflows",      "peakCores",           "peakGib"};
constexpr double kLargestFigure = 1e18;

}  // namespace

void UsageFigures::add(const UsageFigures& more) {
  for (std::size_t each = 0; each < all.size(); ++each) {
    const bool is_peak = static_cast<Figure>(each) >= Figure::peak_cores;
    all[each] = is_peak ? std::max(all[each], more.all[each]) : all[each] + more.all[each];
  }
}

UsageFigures UsageFigures::since(const UsageFigures& before) const {
  UsageFigures growth{};
  std::ranges::transform(all, before.all, growth.all.begin(),
                         [](double now, double then) { return std::max(now - then, 0.0); });
  return growth;
}

Tree rounded_number(double number) {
  Tree tree = fmt::format("{:.3f}", number);
  tree.text.erase(tree.text.find_last_not_of('0') + 1);
  if (tree.text.ends_with('.')) tree.text.pop_back();
  tree.kind = Tree::Kind::number;
  return tree;
}

Tree to_tree(const UsageFigures& figures) {
  Tree tree = Tree::map();
  for (std::size_t each = 0; each < kFigureKeys.size(); ++each) {
    if (Tree number = rounded_number(figures.all[each]); number.text != "0")
      tree.add(kFigureKeys[each], std::move(number));
  }
  return tree;
}

UsageFigures read_figures(const Tree& tree) {
  UsageFigures figures{};
  std::ranges::transform(kFigureKeys, figures.all.begin(), [&](std::string_view key) {
    const double number = parse_real(tree[key].text).value_or(0);
    return number > 0 && number < kLargestFigure ? number : 0;
  });
  return figures;
}

UsageHistory::UsageHistory(const Tree& stored) {
  for (const Tree& period : stored.children) {
    if (const auto start = parse_rfc3339(period["start"].text)) periods_[*start].add(read_figures(period));
  }
}

void UsageHistory::add(UnixSeconds date, const UsageFigures& figures) {
  if (!figures.is_empty()) periods_[date / kHour * kHour].add(figures);
}

UnixSeconds UsageHistory::start_of(UnixSeconds moment, UnixSeconds date) {
  const UnixSeconds length = moment / kDay < date / kDay - 2 ? kDay : kHour;
  return moment / length * length;
}

bool UsageHistory::age(UnixSeconds date) {
  std::map<UnixSeconds, UsageFigures> aged;
  for (const auto& [start, figures] : periods_) {
    if (date - start < kKeptFor + kDay) aged[start_of(start, date)].add(figures);
  }
  return std::exchange(periods_, aged) != aged;
}

UsageFigures UsageHistory::between(UnixSeconds since, UnixSeconds until) const {
  UsageFigures sum{};
  for (const auto& [start, figures] : periods_) {
    if (start >= since && start < until) sum.add(figures);
  }
  return sum;
}

Tree UsageHistory::stored() const {
  return list_of(periods_, [](const auto& period) {
    Tree tree = to_tree(period.second);
    tree.add("start", to_rfc3339(period.first * 1000));
    return tree;
  });
}

}  // namespace sublet
