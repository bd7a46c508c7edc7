#pragma once

#include <string_view>

#include "base/error.h"
#include "base/time.h"
#include "base/units.h"

namespace sublet {

// Every spelling of a quantity that Kubernetes accepts, rounded up as it does. Negative amounts are refused.
Result<Millicores> parse_kubernetes_cpu(std::string_view text);
Result<Bytes> parse_kubernetes_memory(std::string_view text);

// For our own policies and flags. These also refuse legal slips, such as "512m" of memory or "2Gi" of CPU.
Result<Millicores> parse_cpu(std::string_view text);
Result<Bytes> parse_memory(std::string_view text);

// "85%" or "12.5%".
Result<BasisPoints> parse_percent(std::string_view text);

// "500ms", "10s", "1m30s" or "1.5h".
Result<Duration> parse_duration(std::string_view text);

}  // namespace sublet
