#pragma once

#include "descheduler/plan/cluster.h"

// The scheduler's rules about one pod and one node.
namespace sublet::descheduler {

bool tolerates(const cluster::Placement& pod, const cluster::Taint& taint);

// Every taint that keeps new pods off.
bool tolerates(const cluster::Placement& pod, const cluster::Node& node);

// By its nodeSelector and its required affinity.
bool selects(const cluster::Placement& pod, const cluster::Node& node);

// The summed weights of the preferred terms that the node meets.
std::int64_t preference(const cluster::Placement& pod, const cluster::Node& node);

}  // namespace sublet::descheduler
