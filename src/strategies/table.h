#pragma once

#include <span>

#include "model/snapshot.h"
#include "strategies/state.h"
#include "syntax/schema/schema.h"

namespace sublet::strategies {

// Stages run once, in this order.
enum class Stage {
  bound,    // What the agent's flags ask for. It runs with no policy too.
  place,    // On NUMA nodes.
  lend,     // Works out what is lendable.
  protect,  // Holds batch in. What these say of a pod's CPU quota is then fitted to its containers and its group.
  tune,     // Gives services more.
  evict,
  offer,  // It runs with no policy too, for the pods that still hold what was lent.
};

// All that a strategy may go by. It has no clock, file or client.
struct Round {
  const Snapshot& snapshot;
  const Policy& policy;
  const Plan& earlier;    // What those before it have proposed.
  StrategyState& shared;  // For the few states that the agent or another strategy uses too.
};

// What is made of a strategy's struct. See strategy.h.
struct StrategyHooks {
  Plan (*propose)(const Round&);
  void (*describe)(const Schema<Policy>&);
  Tree (*record_state)(const Parts&);
  void (*read_state)(const Tree&, Parts&);
};

template <class Definition>
StrategyHooks hooks_of();

struct Strategy {
  std::string_view name;  // Its state has this key in a snapshot.
  Stage stage;
  StrategyHooks (*hooks)();
};

// In the order in which they run.
std::span<const Strategy> all_strategies();

}  // namespace sublet::strategies
