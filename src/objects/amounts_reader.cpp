#include "objects/amounts_reader.h"

#include <algorithm>

#include "base/quantity.h"
#include "base/text.h"

namespace sublet {
namespace {

// An extended resource is a count, and this one counts millicores. The scheduler rounds a fraction up.
std::optional<Millicores> read_lent_cpu(const Field& field) {
  const auto thousandths = field.parsed(parse_kubernetes_cpu);
  if (!thousandths) return std::nullopt;
  if (thousandths->count % 1000 != 0) {
    field.fault(fmt::format("{} is not a whole number of millicores; did you mean \"{}\"?", quote(*field.text()),
                            thousandths->count));
  }
  return (*thousandths + 999_mcpu) / 1000;
}

}  // namespace

bool is_lent(std::string_view resource) {
  return std::ranges::any_of(kLentResources.all,
                             [&](const auto& names) { return resource == names.cpu || resource == names.memory; });
}

Resources read_amounts(const Field& list) {
  return {list["cpu"].parsed(parse_kubernetes_cpu), list["memory"].parsed(parse_kubernetes_memory)};
}

Resources read_lent_amounts(const Field& list, NameSet names) {
  const auto& [cpu, memory] = kLentResources[names];
  return {read_lent_cpu(list[cpu]), list[memory].parsed(parse_kubernetes_memory)};
}

}  // namespace sublet
