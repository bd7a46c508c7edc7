#pragma once

#include "model/snapshot.h"
#include "strategies/state.h"
#include "syntax/tree.h"

namespace sublet {

// All that decide() was given in one round, so that it can be given the same again.
struct RoundInput {
  Snapshot snapshot;
  std::optional<Policy> policy;
  StrategyState state;
};

Tree round_document(const RoundInput& input);
// Only for what round_document() gave. A key that it lacks has its default.
RoundInput read_round(const Tree& document);

}  // namespace sublet
