#pragma once

#include "descheduler/plan/settings.h"
#include "syntax/field.h"

// The `args` of each plugin.
namespace sublet::descheduler {

// Names the settings that are accepted and have no effect here, or another one.
struct Remarks {
  void add(const Field& field, std::string_view remark) { lines.push_back(field.describe(remark)); }
  void add_if_given(const Field& parent, std::initializer_list<std::string_view> keys, std::string_view remark);

  std::vector<std::string>& lines;
};

struct StrategyKind {
  std::string_view name;
  bool balances = false;  // Else its point is `deschedule`.
  void (*read)(const Field& arguments, Strategy& strategy, Remarks remarks);
};

// The Kubernetes descheduler's ten, and LowNodeLoad.
std::span<const StrategyKind> strategy_kinds();

Protections read_default_evictor(const Field& arguments);
void read_node_load(const Field& arguments, Strategy& strategy, Remarks remarks);
// Tightens `protections`, which another filter may have set.
void read_migration_filter(const Field& arguments, Protections& protections);
void read_migration_limits(const Field& arguments, Profile& profile, Running& running, Remarks remarks);

// Like Field::allow_only, but for the apiVersion and kind that any `args` may have.
void allow_arguments(const Field& arguments, std::initializer_list<std::string_view> keys);
bool read_flag(const Field& field);
Limit read_count(const Field& field);
NameFilter read_name_filter(const Field& field);
Percentages read_percentages(const Field& field);
// Faults what is inconsistent between the two.
Thresholds read_thresholds(const Field& low, const Field& high, bool from_mean);
void read_priority_threshold(const Field& field, Protections& protections);
Result<double> parse_decimal(std::string_view text);

}  // namespace sublet::descheduler
