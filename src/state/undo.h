#pragma once

#include <map>
#include <vector>

#include "state/state_store.h"

// Undoing from the journal alone. Each step is safe to repeat, so being killed halfway loses nothing.
namespace sublet::agent {

struct Undone {
  std::vector<AuditEntry> actions;                     // These are in the audit trail too.
  std::vector<Error> failures;                         // What these concern stays in the journal.
  std::map<std::pair<std::string, Knob>, Error> kept;  // The settings among them, by path and knob.
  bool has_lost_records = false;  // The last failure then says so, and is the one that no other try can repair.
};

// Puts back the original values, except where an owner has set another since. It calls systemd for those with a unit
// override.
Undone undo_settings(StateStore& store, std::vector<Setting> settings, std::string_view why);

// Lifts caps and holds.
Undone lift(StateStore& store, std::string_view why);

// Leaves what is safe without an agent: lifts caps and holds, and removes those of our cgroups that are empty.
Undone release_leases(StateStore& store, std::string_view why);

// Undoes everything. Our cgroups stay for as long as workloads run in them.
Undone restore(StateStore& store);

}  // namespace sublet::agent
