#pragma once

#include "formats/field.h"
#include "model/latency.h"

namespace sublet::formats {

// Nothing for an absent field.
std::optional<LatencyObjective> read_latency_objective(const Field& field);

}  // namespace sublet::formats
