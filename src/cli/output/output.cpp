#include "cli/output/output.h"

#include <unistd.h>

#include <algorithm>

#include "base/file.h"
#include "base/text.h"
#include "model/settings/latency.h"
#include "syntax/printer.h"

namespace sublet::cli {

std::string table(const Row& heading, std::vector<Row> rows) {
  if (rows.empty()) return {};
  rows.insert(rows.begin(), heading);
  std::vector<std::size_t> widths(heading.size());
  for (Row& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      row[column] = row[column].empty() && column > 0 ? "-" : printable(row[column]);
      widths[column] = std::max(widths[column], row[column].size());
    }
  }
  std::string text = "\n";
  for (const Row& row : rows) {
    for (std::size_t column = 0; column + 1 < row.size(); ++column) {
      text += fmt::format("{:{}}  ", row[column], widths[column]);
    }
    text += row.back() + '\n';
  }
  return text;
}

std::string table(const Row& heading, const Tree& list, const Row& keys) {
  std::vector<Row> rows;
  for (const Tree& item : list.children) {
    Row& row = rows.emplace_back();
    for (const std::string& key : keys) row.push_back(item[key].text);
  }
  return table(heading, std::move(rows));
}

std::string plan_tables(const Tree& plan) {
  return table({"LIMIT", "STAGE", "LASTED (S)", "BECAUSE"}, plan["harmLimits"],
               {"limit", "stage", "lastedSeconds", "reason"}) +
         table({"WRITE TO", "FILE", "VALUE", "REASON"}, plan["writes"], {"target", "file", "value", "reason"}) +
         table({"PRESSURE", "SEVERITY", "LASTED (S)", "ACTS", "REASON"}, plan["pressures"],
               {"plugin", "severity", "lastedSeconds", "acts", "reason"}) +
         table({"EVICT", "GRACE (S)", "REASON"}, plan["evictions"], {"pod", "gracePeriodSeconds", "reason"}) +
         table({"WOULD EVICT", "PLUGIN IN DRY RUN", "REASON"}, plan["dryRunEvictions"], {"pod", "plugin", "reason"}) +
         table({"SKIP", "FILE", "REASON"}, plan["skips"], {"target", "file", "reason"});
}

std::string objective_text(const Tree& latency) {
  const auto figure = latency["microseconds"].integer();
  return fmt::format("{}, against a target of {}", figure ? latency_text(1us * *figure) : "unknown",
                     latency_text(1us * latency["targetMicroseconds"].integer().value_or(0)));
}

Result<> print(const Tree& result, Format format, std::string (*for_people)(const Tree&)) {
  const auto render = format == Format::json ? to_json : format == Format::yaml ? to_yaml : for_people;
  return print_text(render(result));
}

Result<> print(const Tree& result, Format format, std::string (*for_people)(const Tree&), TargetNames names) {
  return print(format == Format::table ? with_names(result, names) : result, format, for_people);
}

Tree with_names(Tree result, TargetNames names) {
  if (result.key == "target") result.text = for_people(result.text, names);
  for (Tree& child : result.children) child = with_names(std::move(child), names);
  return result;
}

Result<> print_text(std::string_view text) {
  const Result<> written = write_all(STDOUT_FILENO, text);
  if (!written) return std::unexpected(written.error().during("writing the result"));
  return {};
}

}  // namespace sublet::cli
