#pragma once

#include "model/pod_hints.h"
#include "syntax/field.h"
#include "syntax/json.h"

namespace sublet {

// From a pod's metadata. Another product's mark that cannot be read means what it means to that product.
PodHints read_hints(const Field& metadata);

// The annotations that it reads.
std::vector<FieldMask> hint_annotations();

}  // namespace sublet
