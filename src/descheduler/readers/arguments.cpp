#include "descheduler/readers/arguments.h"

#include <charconv>
#include <cmath>

#include "base/text.h"
#include "descheduler/readers/cluster_reader.h"

namespace sublet::descheduler {

void Remarks::add_if_given(const Field& parent, std::initializer_list<std::string_view> keys, std::string_view remark) {
  for (const std::string_view key : keys) {
    if (parent[key]) add(parent[key], remark);
  }
}

void allow_arguments(const Field& arguments, std::initializer_list<std::string_view> keys) {
  std::vector<std::string_view> all(keys);
  for (const std::string_view key : {"apiVersion", "kind"}) {
    if (arguments[key]) all.push_back(key);
  }
  arguments.allow_only(all);
}

bool read_flag(const Field& field) { return field.boolean().value_or(false); }

Limit read_count(const Field& field) { return field.integer(0, UINT32_MAX); }

NameFilter read_name_filter(const Field& field) {
  field.allow_only({"include", "exclude"});
  NameFilter filter{read_texts(field["include"]), read_texts(field["exclude"])};
  if (!filter.include.empty() && !filter.exclude.empty()) field.fault("give include or exclude, not both");
  return filter;
}

Result<double> parse_decimal(std::string_view text) {
  if (const auto number = parse_real(text)) return *number;
  return fail("found {}; write a plain number, such as 20 or 12.5", quote(text));
}

Percentages read_percentages(const Field& field) {
  Percentages percentages;
  for (const auto& [name, value] : field.entries()) {
    percentages[name] = value.required("20").parsed(parse_decimal).value_or(0);
    if (percentages[name] < 0 || percentages[name] > 100) value.fault("out of range; use a percentage from 0 to 100");
  }
  return percentages;
}

Thresholds read_thresholds(const Field& low, const Field& high, bool from_mean) {
  Thresholds thresholds{read_percentages(low), read_percentages(high), from_mean};
  for (const auto& [name, percent] : thresholds.low) {
    if (!thresholds.high.contains(name)) {
      if (high) low[name].fault("it has no upper threshold; add one");
    } else if (percent > thresholds.high[name] && !from_mean) {
      low[name].fault(fmt::format("above its upper threshold of {}; lower it", thresholds.high[name]));
    }
  }
  return thresholds;
}

void read_priority_threshold(const Field& field, Protections& protections) {
  field.allow_only({"value", "name"});
  const std::string name = text_of(field["name"]);
  if (field["value"] && !name.empty()) field.fault("give value or name, not both");
  if (const auto value = field["value"].integer(INT32_MIN, kCriticalPriority)) {
    protections.priority_threshold = std::min(protections.priority_threshold, *value);
  }
  if (!name.empty()) protections.priority_classes.emplace(name, field["name"].where());
}

}  // namespace sublet::descheduler
