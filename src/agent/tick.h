#pragma once

#include "model/snapshot.h"

namespace sublet::agent {

// The time between an agent's looks at the node: a second, unless a test shortens it.
Duration tick_period();

// What is measured at every tick, however many pods there are.
struct GroupUsage {
  Usage all;
  Usage burstable;
  Usage best_effort;
  BasisPoints rise_in_guaranteed_wait;  // The greatest of any such service, since they have no group of their own.
};

enum class Sampling { can_wait, now, now_and_next_tick };

// Whether every pod should be measured before its time, given the groups' use at the last such sample and now.
Sampling sampling_for(const Needs& needs, const GroupUsage& before, const GroupUsage& now, const Node& node);

}  // namespace sublet::agent
