#pragma once

#include "cli/cluster/session.h"

namespace sublet::cli {

// What `sublet status --cluster -o json` prints. It needs no controller to be running.
Result<Tree> fleet_status(Session& session);

}  // namespace sublet::cli
