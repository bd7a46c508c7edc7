#pragma once

#include "agent/journal.h"
#include "agent/state_dir.h"
#include "kernel/systemd.h"

namespace sublet::agent {

// The two places where changes are kept. Both block, and one thread at a time may use them.
struct Books {
  // Waits up to `patience` for whoever has them.
  static Result<Books> open(const StateDir& state, Duration patience);

  Fd lock;
  Journal journal;
  kernel::Systemd systemd;  // The machine's for root, and otherwise the user's own.
};

}  // namespace sublet::agent
