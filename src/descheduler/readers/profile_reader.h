#pragma once

#include "descheduler/plan/arguments.h"

// An entry of `profiles`, and the `args` of its evictors.
namespace sublet::descheduler {

// Each adds the profile to `policy`. One of a DeschedulerConfiguration also sets the rate of evictions.
void read_kubernetes_profile(const Field& field, Policy& policy);
void read_koordinator_profile(const Field& field, Policy& policy);

Protections read_default_evictor(const Field& arguments);
void read_priority_threshold(const Field& field, Protections& protections);
// Tightens `protections`, which another filter may have set.
void read_migration_filter(const Field& arguments, Protections& protections);
void read_migration_limits(const Field& arguments, Profile& profile, Running& running, Remarks remarks);

}  // namespace sublet::descheduler
