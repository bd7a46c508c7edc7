#pragma once

#include <memory>

#include "model/settings/tuning.h"
#include "syntax/tree.h"

namespace sublet {

// What a pod asks of CPU burst and memory QoS. Null if it has none of these annotations.
std::shared_ptr<const Annotated> read_tuning_annotations(const Tree& annotations);

}  // namespace sublet
