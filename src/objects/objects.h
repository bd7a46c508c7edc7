#pragma once

#include <string>
#include <vector>

#include "syntax/field.h"

namespace sublet {

struct Object {
  std::string kind;
  Field field;
};

// The Kubernetes objects in a file's documents, with every List opened.
std::vector<Object> objects_in(const std::vector<Tree>& documents, std::string_view file, Faults& faults,
                               std::string_view usual_kind = "QoSPolicy");
// The same for one document, or one item of a list whose items are of `implied_kind`.
std::vector<Object> objects_in(const Field& field, std::string_view implied_kind);

}  // namespace sublet
