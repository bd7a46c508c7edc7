#pragma once

#include "model/numa.h"
#include "syntax/field.h"

namespace sublet {

// Memory, or a size of huge page.
bool is_memory_type(std::string_view resource);

// Memory first, and the rest by name.
void sort_by_type(numa::Sizes& sizes);

// Memory and huge pages, from a list of resources.
numa::Sizes read_sizes(const Field& list);

}  // namespace sublet
