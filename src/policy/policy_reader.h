#pragma once

#include <optional>

#include "model/settings/policy.h"
#include "syntax/field.h"

namespace sublet {

inline constexpr Bytes kLargestPolicyFile = 1_MiB;

// Its settings alone: policy_set.h reads what it selects.
Policy read_policy(const Field& object);

// Puts the settings that `spec` gives in place of the policy's.
void overlay(Policy& policy, const Field& spec);

// A file that holds one QoSPolicy for a plain host, or nothing at all.
Result<std::optional<Policy>> read_policy_file(std::string_view text, std::string_view file);

}  // namespace sublet
