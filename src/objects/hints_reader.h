#pragma once

#include "model/pod_hints.h"
#include "syntax/field.h"
#include "syntax/json.h"

namespace sublet::formats {

// From a pod's metadata. Another product's mark that cannot be read means what it means to that product.
Marks read_marks(const Field& metadata);

// The annotations that it reads.
std::vector<FieldMask> marking_annotations();

}  // namespace sublet::formats
