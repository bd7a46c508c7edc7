#pragma once

#include "descheduler/plan/plan.h"
#include "syntax/tree.h"

namespace sublet::cli {

formats::Tree cycle_document(const deschedule::CyclePlan& plan, bool dry_run, const std::optional<PodName>& explained);

std::string cycle_for_people(const formats::Tree& cycle);

}  // namespace sublet::cli
