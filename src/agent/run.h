#pragma once

#include "agent/queries/query_server.h"

namespace sublet::agent {

using MakePlatform = std::function<Result<std::unique_ptr<Platform>>(Loop& loop, const QueryServer& queries)>;

// Runs an agent until SIGTERM or SIGINT.
Result<> run_agent(const AgentOptions& options, const MakePlatform& make_platform);

}  // namespace sublet::agent
