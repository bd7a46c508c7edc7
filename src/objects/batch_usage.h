#pragma once

#include <map>

#include "base/enum_array.h"
#include "base/time.h"
#include "syntax/tree.h"

// What a namespace's batch has had. These keys are a stored format: of usage.db, a NodeReport and a BatchUsage.
namespace sublet {

// An agent counts those up to `evictions`. The last two are the highest that was seen, and the others are sums.
enum class Figure {
  used_core_seconds,
  requested_core_seconds,
  used_gib_seconds,
  requested_gib_seconds,
  lost_core_seconds,
  evictions,
  waited_seconds,
  overflows,
  peak_cores,
  peak_gib,
};

struct UsageFigures : EnumArray<Figure, double, 10> {
  void add(const UsageFigures& more);
  // Of sums. None is below zero.
  [[nodiscard]] UsageFigures since(const UsageFigures& before) const;
  [[nodiscard]] bool is_empty() const { return *this == UsageFigures{}; }
};

// A zero is left out.
Tree to_tree(const UsageFigures& figures);
// What is not a likely number counts as zero, since a node may write anything.
UsageFigures read_figures(const Tree& tree);

// To three decimals.
Tree rounded_number(double number);

// Hours for the last two or three days, and whole days in UTC before that.
class UsageHistory {
 public:
  static constexpr UnixSeconds kHour = 3600;
  static constexpr UnixSeconds kDay = 24 * kHour;
  static constexpr UnixSeconds kKeptFor = 100 * kDay;

  UsageHistory() = default;
  explicit UsageHistory(const Tree& stored);

  void add(UnixSeconds date, const UsageFigures& figures);
  // True if that changed anything.
  bool age(UnixSeconds date);

  // The start of the hour or day that `moment` is kept in, by `date`.
  static UnixSeconds start_of(UnixSeconds moment, UnixSeconds date);
  // Of the hours and days that begin in that time.
  [[nodiscard]] UsageFigures between(UnixSeconds since, UnixSeconds until) const;
  [[nodiscard]] bool is_empty() const { return periods_.empty(); }
  // A list, the oldest first.
  [[nodiscard]] Tree stored() const;

 private:
  std::map<UnixSeconds, UsageFigures> periods_;  // By their starts.
};

}  // namespace sublet
