#pragma once

#include "kube/client.h"
#include "syntax/tree.h"

namespace sublet::kube {

// Puts `value` in place of one of an object's top fields. It fails with 409 unless the object is still at `version`.
Request replace_field(std::string path, const std::string& version, std::string_view field, Tree value);

}  // namespace sublet::kube
