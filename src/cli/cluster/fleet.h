#pragma once

#include "cli/cluster/session.h"
#include "rollout/progress.h"

// What people ask of a cluster. These need no controller to be running.
namespace sublet::cli {

// What `sublet status --cluster -o json` prints.
Result<Tree> survey_fleet(Session& session);

// What `sublet rollout status -o json` prints: the policy of that name or else all that have steps, after the order.
Result<Tree> visit_rollouts(Session& session, const std::optional<std::string>& name,
                            std::optional<rollout::Order> order);

}  // namespace sublet::cli
