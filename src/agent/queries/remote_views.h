#pragma once

#include "agent/options.h"
#include "agent/queries/control_server.h"
#include "base/http/http_server.h"

namespace sublet::agent {

// Answers GET /views/REQUEST as the socket would. Any pod can reach the port, so a caller must give a key that only
// the readers of the NodeReport learn. Returns that report's `views`.
Tree serve_views(HttpServer& server, const AgentOptions& options,
                 std::function<void(const Tree& request, const Respond&)> answer);

}  // namespace sublet::agent
