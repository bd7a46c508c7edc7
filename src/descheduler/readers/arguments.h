#pragma once

#include "descheduler/plan/settings.h"
#include "syntax/field.h"

// The `args` of each plugin.
namespace sublet::formats {

// Names the settings that are accepted and have no effect here, or another one.
struct Remarks {
  void add(const Field& field, std::string_view remark) { lines.push_back(field.describe(remark)); }
  void add_if_given(const Field& parent, std::initializer_list<std::string_view> keys, std::string_view remark);

  std::vector<std::string>& lines;
};

struct StrategyKind {
  std::string_view name;
  bool balances = false;  // Else its point is `deschedule`.
  void (*read)(const Field& arguments, deschedule::Strategy& strategy, Remarks remarks);
};

// The Kubernetes descheduler's ten, and LowNodeLoad.
std::span<const StrategyKind> strategy_kinds();

deschedule::Protections read_default_evictor(const Field& arguments);
void read_node_load(const Field& arguments, deschedule::Strategy& strategy, Remarks remarks);
// Tightens `protections`, which another filter may have set.
void read_migration_filter(const Field& arguments, deschedule::Protections& protections);
void read_migration_limits(const Field& arguments, deschedule::Profile& profile, deschedule::Running& running,
                           Remarks remarks);

// Like Field::allow_only, but for the apiVersion and kind that any `args` may have.
void allow_arguments(const Field& arguments, std::initializer_list<std::string_view> keys);
bool read_flag(const Field& field);
deschedule::Limit read_count(const Field& field);
deschedule::NameFilter read_name_filter(const Field& field);
deschedule::Percentages read_percentages(const Field& field);
// Faults what is inconsistent between the two.
deschedule::Thresholds read_thresholds(const Field& low, const Field& high, bool from_mean);
void read_priority_threshold(const Field& field, deschedule::Protections& protections);
Result<double> parse_decimal(std::string_view text);

}  // namespace sublet::formats
