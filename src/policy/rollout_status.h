#pragma once

#include "model/rollout.h"
#include "syntax/field.h"
#include "syntax/json.h"

// What the controller and the agents tell one another of a rollout: a policy's status, and a report's evidence.
namespace sublet {

// An absent status is that of a policy with no revision yet. One of a later version is a fault.
rollout::State read_rollout_state(const Field& status);

// `policy` is the object as it stands, for its generation and the times of its conditions.
Tree to_status(const rollout::State& state, const Tree& policy, const std::string& now);

// The part of a status that an agent acts on.
FieldMask revisions_mask();

// Figures out of all reason, as a faulty agent might give, are cut down to size.
rollout::Evidence read_evidence(const Tree& entry);
Tree to_tree(const rollout::Evidence& evidence);

}  // namespace sublet
