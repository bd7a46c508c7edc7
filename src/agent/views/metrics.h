#pragma once

#include "agent/loop.h"

namespace sublet::agent {

// What /metrics serves.
MetricSet metrics_of(Loop& loop, bool is_ready);

void add_account(MetricSet& metrics, const char* account, const Resources& amounts);

}  // namespace sublet::agent
