#pragma once

#include <functional>

#include "objects/objects.h"
#include "syntax/json.h"

namespace sublet {

// Reads Kubernetes objects from a file or pipe of any length, holding one at a time. Every List is opened, and one
// that is only a page of a longer list is refused. Fields outside `mask` may be missing.
Result<> stream_objects(int descriptor, std::string_view file, const FieldMask& mask, Faults& faults,
                        const std::function<void(const Object&)>& take);

}  // namespace sublet
