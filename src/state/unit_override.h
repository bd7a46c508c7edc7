#pragma once

#include "state/state_store.h"

namespace sublet::agent {

// Gives a setting's standing value to the systemd unit that owns its cgroup, and journals that first.
Result<> pin(Books& books, Setting& setting, const std::string& unit, const kernel::Scale& units);

// Puts the property back, unless somebody has changed it since.
Result<> unpin(kernel::Systemd& systemd, const Pin& pin);

}  // namespace sublet::agent
