#pragma once

#include "state/state_store.h"

namespace sublet::agent {

// Gives a setting's persistent value to the systemd unit that owns its cgroup, and journals that first.
Result<> unit_override(StateStore& store, Setting& setting, const std::string& unit, const kernel::Scale& units);

// Puts the property back, unless somebody has changed it since.
Result<> unpin(kernel::Systemd& systemd, const UnitOverride& unit_override);

}  // namespace sublet::agent
