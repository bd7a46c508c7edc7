#pragma once

#include "descheduler/plan/settings.h"
#include "syntax/field.h"

// Reading the `args` of a plugin.
namespace sublet::descheduler {

// Names the settings that are accepted and have no effect here, or another one.
struct Remarks {
  void add(const Field& field, std::string_view remark) { lines.push_back(field.describe(remark)); }
  void add_if_given(const Field& parent, std::initializer_list<std::string_view> keys, std::string_view remark);

  std::vector<std::string>& lines;
};

// What a strategy reads, and where it puts what others must know. A key that it never asks for is an unknown one.
struct Arguments {
  Field operator[](std::string_view key);
  // `namespaces` and `labelSelector`.
  void read_scope();

  Field field;
  Strategy& strategy;
  Needs& needs;
  Remarks remarks;
  std::vector<std::string_view> keys;
};

// Like Field::allow_only, but for the apiVersion and kind that any `args` may have.
void allow_arguments(const Field& arguments, std::vector<std::string_view> keys);
bool read_flag(const Field& field);
Limit read_count(const Field& field);
Names read_choices(const Field& list, const std::vector<std::string_view>& choices);
NameFilter read_name_filter(const Field& field);
Result<double> parse_decimal(std::string_view text);

}  // namespace sublet::descheduler
