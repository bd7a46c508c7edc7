#pragma once

#include <mutex>

#include "kernel/systemd.h"
#include "state/db/journal.h"
#include "state/state_dir.h"

namespace sublet::agent {

// The two places where changes are kept. Both block, and one thread at a time may use each.
struct StateStore {
  // Waits up to `patience` for whoever has them. If the journal has a fault that cannot be repaired, it is a stand-in.
  static Result<StateStore> open(const StateDir& state, Duration patience);
  // For when a killed agent cannot let go of them. The journal is a stand-in, so nothing is written to the folder.
  static Result<StateStore> borrow(const StateDir& state);

  // A thread that calls systemd holds this while it uses the journal, and never while it waits.
  [[nodiscard]] std::unique_lock<std::recursive_mutex> lock_journal() const { return std::unique_lock(*journal_mutex); }

  // For an agent. Makes the folder and its locks anew if they have been removed, and keeps room for the journal.
  void keep_folder();
  // Puts a stand-in in the place of a journal that has a fault.
  void stand_in();
  // Replaces a journal that has a fault: with a sound one on the disk if that can be had, and else with a stand-in.
  // A damaged file is kept under another name. `living` is what a running agent knows, and makes up for what is lost.
  void repair(const Records* living);

  const StateDir* state = nullptr;
  Fd agent_lock;  // Only an agent has it.
  Fd lock;
  Journal journal;
  kernel::Systemd systemd;  // The machine's for root, and otherwise the user's own.
  std::string path;
  std::string boot_id;
  std::vector<AuditEntry> repairs;  // Those that have yet to be told of. They are in the audit trail.
  bool has_lost_records = false;    // When they were opened.
  bool is_blind = false;            // The stand-in that lacks those is still in place.
  // Those records can be read again. An agent that began without them would overwrite them, taking its own values for
  // the owners'.
  bool needs_a_restart = false;
  bool has_lost_folder = false;  // It has been removed, and cannot be had back.
  std::unique_ptr<std::recursive_mutex> journal_mutex = std::make_unique<std::recursive_mutex>();
};

}  // namespace sublet::agent
