#pragma once

#include <cstdint>

#include "kube/credentials.h"

namespace sublet::kube {

// Blocks until the plugin ends, a minute passes, or the descriptor `stopping` can be read.
Result<Lease> run_exec_plugin(const Config& config, const std::string& authority, int stopping);

// "2030-01-02T03:04:05Z", with any fraction or offset, as Unix seconds.
std::optional<std::int64_t> parse_rfc3339(const std::string& text);

}  // namespace sublet::kube
