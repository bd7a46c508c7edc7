#include "descheduler/plan/arguments.h"

#include "base/text.h"
#include "objects/selector_reader.h"

namespace sublet::descheduler {

void Remarks::add_if_given(const Field& parent, std::initializer_list<std::string_view> keys, std::string_view remark) {
  for (const std::string_view key : keys) {
    if (parent[key]) add(parent[key], remark);
  }
}

Field Arguments::operator[](std::string_view key) {
  if (!lists(keys, key)) keys.push_back(key);
  return field[key];
}

void Arguments::read_scope() {
  strategy.namespaces = read_name_filter((*this)["namespaces"]);
  strategy.pods = read_selector((*this)["labelSelector"]);
}

void allow_arguments(const Field& arguments, std::vector<std::string_view> keys) {
  for (const std::string_view key : {"apiVersion", "kind"}) {
    if (arguments[key]) keys.push_back(key);
  }
  arguments.allow_only(keys);
}

bool read_flag(const Field& field) { return field.boolean().value_or(false); }

Limit read_count(const Field& field) { return field.integer(0, UINT32_MAX); }

Names read_choices(const Field& list, const std::vector<std::string_view>& choices) {
  Names names;
  for (const Field& item : list.items()) {
    if (const auto chosen = item.required(choices.front()).one_of(choices)) names.emplace_back(choices[*chosen]);
  }
  return names;
}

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

}  // namespace sublet::descheduler
