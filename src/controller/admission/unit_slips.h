#pragma once

#include "syntax/tree.h"

namespace sublet::controller {

// The API server takes any quantity for a lent resource, though its CPU is counted in millicores.
struct UnitSlips {
  std::vector<std::string> certain;
  std::vector<std::string> likely;
};

// `path` is that of the pod's spec in the object that the user wrote.
UnitSlips find_unit_slips(const Tree& spec, std::string_view path);

}  // namespace sublet::controller
