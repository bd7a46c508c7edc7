#pragma once

#include "model/scheduling.h"
#include "syntax/field.h"

namespace sublet {

inline constexpr std::string_view kRequiredTerms = "requiredDuringSchedulingIgnoredDuringExecution";

// From a pod's spec.
scheduling::Placement read_node_rules(const Field& spec);

std::vector<scheduling::Taint> read_taints(const Field& node);

}  // namespace sublet
