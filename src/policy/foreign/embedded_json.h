#pragma once

#include "syntax/field.h"

namespace sublet {

inline constexpr Bytes kLargestEmbeddedJson = 1_MiB;  // As much as a ConfigMap holds.

// The strict JSON in a string, with positions in the file that holds the string. A null when it is at fault.
Tree read_embedded_json(const Field& field, Faults& faults, std::string_view file);

}  // namespace sublet
