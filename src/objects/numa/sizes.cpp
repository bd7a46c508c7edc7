#include "objects/numa/sizes.h"

#include <algorithm>

#include "base/quantity.h"

namespace sublet {

bool is_memory_type(std::string_view resource) {
  return resource == numa::kMemory || resource.starts_with(numa::kHugePages);
}

void sort_by_type(numa::Sizes& sizes) {
  std::ranges::sort(sizes, {}, [](const auto& each) { return std::pair(each.first != numa::kMemory, each.first); });
}

numa::Sizes read_sizes(const Field& list) {
  numa::Sizes sizes;
  for (const auto& [name, field] : list.entries()) {
    if (!is_memory_type(name)) continue;
    if (const auto size = field.parsed(parse_kubernetes_memory)) sizes.emplace_back(name, *size);
  }
  sort_by_type(sizes);
  return sizes;
}

}  // namespace sublet
