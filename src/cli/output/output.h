#pragma once

#include <string>
#include <vector>

#include "cli/commands.h"
#include "syntax/tree.h"

namespace sublet::cli {

using Row = std::vector<std::string>;

// A count of that quantity, for people. Empty when it is not known.
template <class Quantity>
std::string amount_text(const Tree& count) {
  const auto amount = count.amount<Quantity>();
  return amount ? to_string(*amount) : "";
}

// Aligned columns of printable text, after a blank line. Nothing when there are no rows.
std::string table(const Row& heading, std::vector<Row> rows);

// The same, with one column for each of `keys` in a list of maps.
std::string table(const Row& heading, const Tree& list, const Row& keys);

// The writes, evictions and skips of a plan.
std::string plan_tables(const Tree& plan);

// "12ms, against a target of 20ms".
std::string objective_text(const Tree& latency);

// Prints a command's result to stdout, through `for_people` unless JSON or YAML was asked for.
Result<> print(const Tree& result, Format format, std::string (*for_people)(const Tree&));
// The same for a result that names targets.
Result<> print(const Tree& result, Format format, std::string (*for_people)(const Tree&), TargetNames names);
// The result with each `target` as people know it.
Tree with_names(Tree result, TargetNames names);
// For a result that is already text.
Result<> print_text(std::string_view text);

}  // namespace sublet::cli
