#pragma once

#include "model/settings/lending.h"
#include "model/snapshot.h"

namespace sublet::strategies {

// Whether what the pod uses or requests is kept from batch.
inline bool is_kept_for(const Pod& pod, const LendingPolicy& policy) {
  if (!policy.by_koordinator_priority) return !pod.is_batch();
  const KoordinatorPriority band = koordinator_priority_of(pod);
  return band != KoordinatorPriority::batch && band != KoordinatorPriority::free;
}

// Leaves one entry in `state.services` for each such pod, in their order, and takes their use to have lasted for
// `lasted`. Those that have warmed up enter the node's history, and those that have gone leave it.
void follow_services(LendingState& state, const Snapshot& snapshot, const LendingPolicy& policy, Duration lasted);

}  // namespace sublet::strategies
