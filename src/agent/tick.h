#pragma once

#include <algorithm>

#include "base/environment.h"
#include "base/text.h"
#include "base/time.h"

namespace sublet::agent {

// The time between an agent's looks at the node: a second, unless a test shortens it.
inline Duration tick_period() {
  static const Duration period =
      1ms * std::clamp<std::int64_t>(parse_integer(environment_variable("SUBLET_TICK_MS")).value_or(1000), 250, 1000);
  return period;
}

}  // namespace sublet::agent
