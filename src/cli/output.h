#pragma once

#include <string>
#include <vector>

#include "cli/commands.h"
#include "formats/tree.h"

namespace sublet::cli {

using Row = std::vector<std::string>;

// Aligned columns of printable text, after a blank line. Nothing when there are no rows.
std::string table(const Row& heading, std::vector<Row> rows);

// The same, with one column for each of `keys` in a list of maps.
std::string table(const Row& heading, const formats::Tree& list, const Row& keys);

// The writes, evictions and skips of a plan.
std::string plan_tables(const formats::Tree& plan);

// Prints a command's result to stdout, through `for_people` unless JSON or YAML was asked for.
Result<> print(const formats::Tree& result, Format format, std::string (*for_people)(const formats::Tree&));

}  // namespace sublet::cli
