#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/pod.h"

namespace sublet {

// On a Node for as long as some lent resources in its status are ours.
inline constexpr std::string_view kLendingAnnotation = "sublet.io/lending";

// The ConfigMap in which the controller names the namespaces that are over their shares, the furthest first.
inline constexpr std::string_view kSharesName = "sublet-shares";
inline constexpr std::string_view kOverShareKey = "overTheirShare";

// For each set of names that is ours, what the Node listed under it before.
using Claim = ByNameSet<std::optional<Resources>>;

// Text that cannot be read claims the batch names, with nothing before.
Claim read_claim(std::string_view annotation);

// Version 1, or 2 if it claims Katalyst's names. Nothing for an empty claim.
std::optional<std::string> to_annotation(const Claim& claim);

}  // namespace sublet
