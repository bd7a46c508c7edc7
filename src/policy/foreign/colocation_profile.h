#pragma once

#include "policy/foreign/foreign.h"

namespace sublet {

inline constexpr std::string_view kColocationProfile = "ClusterColocationProfile";

struct ColocationProfile {
  std::string name;
  Tree spec;  // Of a QoSPolicy, but for its priority.
  std::vector<std::string> notes;
};

ColocationProfile read_colocation_profile(const Field& object);
FieldMask colocation_profile_mask();

// The order of `profiles` does not matter.
Translation translate(std::vector<ColocationProfile> profiles);

}  // namespace sublet
