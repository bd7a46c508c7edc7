#include "formats/lending_reader.h"

#include "base/quantity.h"

namespace sublet::formats {
namespace {

template <class Quantity>
void read_rules(const Field& field, const std::string& resource, LendingRules<Quantity>& rules,
                Result<Quantity> (*parse)(std::string_view)) {
  using enum Formula;
  set_if_given(rules.margin, field[resource + "Margin"].parsed(parse_percent, 0_pct, 100_pct));
  set_if_given(rules.formula, choose<Formula>(field[resource + "Formula"], {{"forecast", forecast},
                                                                            {"usage", usage},
                                                                            {"request", request},
                                                                            {"maxUsageRequest", max_usage_request}}));
  set_if_given(rules.reserve, field[resource + "Reserve"].parsed(parse));
  set_if_given(rules.ceiling, field[resource + "Ceiling"].parsed(parse_percent, 0_pct, 100_pct));
  set_if_given(rules.eviction_floor, field[resource + "EvictionFloor"].parsed(parse));
}

void read_names(const Field& list, LentNames& names) {
  if (!list) return;
  names = {false, false};
  for (const Field& item : list.items()) {
    const auto name = item.required("batch").one_of({"batch", "reclaimed"});
    if (name) (*name == 0 ? names.batch : names.reclaimed) = true;
  }
  if (list.tree().children.empty()) list.fault("empty; name one, or set enabled to false");
}

}  // namespace

void read_lending(const Field& field, LendingPolicy& lending) {
  field.allow_only({"enabled", "cpuMargin", "memoryMargin", "cpuFormula", "memoryFormula", "cpuReserve",
                    "memoryReserve", "cpuCeiling", "memoryCeiling", "cpuEvictionFloor", "memoryEvictionFloor",
                    "average", "warmUp", "batchBy", "resourceNames", "keepRequests"});
  set_if_given(lending.enabled, field["enabled"].boolean());
  read_rules(field, "cpu", lending.cpu, parse_cpu);
  read_rules(field, "memory", lending.memory, parse_memory);
  set_if_given(lending.average, field["average"].parsed<Duration>(parse_duration, 0s, 1h));
  set_if_given(lending.warm_up, field["warmUp"].parsed<Duration>(parse_duration, 0s, 24h));
  set_if_given(lending.by_band, choose<bool>(field["batchBy"], {{"class", false}, {"priorityBand", true}}));
  read_names(field["resourceNames"], lending.names);
}

}  // namespace sublet::formats
