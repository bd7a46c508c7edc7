#pragma once

#include "base/error.h"
#include "rollout/judge.h"

// How a policy's state moves on. Each function gives the whole of the next one, to be stored in one write.
namespace sublet::rollout {

// What a policy's spec asks for.
struct Wanted {
  std::string uid;
  std::string settings;
  std::optional<Rules> rules;  // With none, the settings are in force at once.
  bool is_per_pod = false;     // All that they change can differ from pod to pod.
};

// `now` is a date for the history, and decides nothing.
State follow_spec(State state, const Wanted& wanted, const std::string& now);

// Moves by one step at most.
State follow_evidence(State state, const Rules& rules, const FleetEvidence& fleet, const std::string& now);

enum class Order { pause, resume, promote, promote_fully, abort, retry };

Result<State> obey(State state, Order order, const Wanted& wanted, const std::string& now);

}  // namespace sublet::rollout
