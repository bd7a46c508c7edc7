#include "agent/books.h"

#include "kernel/counters.h"

namespace sublet::agent {

Result<Books> Books::open(const StateDir& state, Duration patience) {
  auto lock = state.lock_journal(patience);
  RETURN_IF_FAILED(lock);
  const auto boot_id = kernel::Machine::boot_id();
  RETURN_IF_FAILED(boot_id);
  auto journal = Journal::open(state.journal_path(), *boot_id);
  RETURN_IF_FAILED(journal);
  return Books{std::move(*lock), std::move(*journal),
               kernel::Systemd(::geteuid() == 0 ? kernel::Manager::system : kernel::Manager::user)};
}

}  // namespace sublet::agent
