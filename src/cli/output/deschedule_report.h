#pragma once

#include "descheduler/plan/plan.h"
#include "syntax/tree.h"

namespace sublet::cli {

Tree cycle_document(const descheduler::CyclePlan& plan, bool dry_run, const std::optional<PodName>& explained);

std::string cycle_for_people(const Tree& cycle);

}  // namespace sublet::cli
