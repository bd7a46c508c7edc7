#pragma once

#include <functional>
#include <string>

#include "base/error.h"

namespace sublet::cli {

// As with timeout, so that they are not taken for the status of what `sublet run` runs.
inline constexpr int kRunEvicted = 123;
inline constexpr int kRunGaveUp = 124;
inline constexpr int kRunFailed = 125;

Result<std::string> new_workload_uid();

// Runs `attempt` in a child process, and again after each eviction. It is given the workload's uid, and returns only
// an error. This passes signals on, and then exits as the last attempt did, or with kRunEvicted.
Result<> run_with_retries(const std::string& state_dir, std::int64_t retries,
                          const std::function<Result<>(const std::string& uid, bool is_retry)>& attempt);

}  // namespace sublet::cli
