#include "state/state_store.h"

#include <cstdio>

#include "kernel/counters.h"

namespace sublet::agent {
namespace {

Result<Journal> open_verified(const std::string& path, const std::string& boot_id) {
  RETURN_IF_FAILED(Journal::verify(path));
  return Journal::open(path, boot_id);
}

Result<> fill_from_stand_in(Journal& journal, StateStore& store, const Records* living, const AuditEntry& entry) {
  return journal.atomically([&]() -> Result<> {
    RETURN_IF_FAILED(journal.take_over(store.journal));
    if (living != nullptr) RETURN_IF_FAILED(journal.take(*living));
    return journal.append({&entry, 1});
  });
}

// The new file is complete before it takes the name, so that being killed here loses nothing more.
Result<> replace_damaged(StateStore& store, const Records* living, const AuditEntry& entry, const std::string& kept) {
  const std::string& path = store.path;
  const std::string draft = path + ".new";
  Database::remove(draft);
  {
    ASSIGN_OR_RETURN(auto journal, Journal::open(draft, store.boot_id));
    RETURN_IF_FAILED(fill_from_stand_in(journal, store, living, entry));
    RETURN_IF_FAILED(journal.checkpoint());
  }
  if (::link(path.c_str(), kept.c_str()) != 0 && std::rename(path.c_str(), kept.c_str()) != 0) {
    return fail_errno("keeping {}", kept);
  }
  if (std::rename((path + "-wal").c_str(), (kept + "-wal").c_str()) != 0 && errno != ENOENT) {
    return fail_errno("keeping {}-wal", kept);
  }
  ::unlink((path + "-shm").c_str());
  if (std::rename(draft.c_str(), path.c_str()) != 0) return fail_errno("replacing {}", path);
  return {};
}

Result<> return_to_disk(StateStore& store, const Records* living) {
  const Error fault = *store.journal.fault();
  AuditEntry entry{.action = "journal", .target = "node", .reason = "it can be written again, after " + fault.message};
  auto journal = open_verified(store.path, store.boot_id);
  if (journal && store.is_blind) {
    store.needs_a_restart = true;
    return {};
  }
  if (journal) {
    RETURN_IF_FAILED(fill_from_stand_in(*journal, store, living, entry));
  } else {
    if (journal.error().code != Database::kDamaged) return std::unexpected(journal.error());
    const std::string kept = fmt::format("{}.damaged-{}", store.path, entry.time_ms);
    const bool loses = !store.journal.is_whole() && (living == nullptr || store.is_blind);
    entry.reason = fmt::format("{}; it is kept as {}, and {}", journal.error().message, kept,
                               loses ? "values whose records are lost will not be restored" : "no record is lost");
    RETURN_IF_FAILED(replace_damaged(store, living, entry, kept));
    journal = Journal::open(store.path, store.boot_id);
    RETURN_IF_FAILED(journal);
  }
  store.journal = std::move(*journal);
  store.is_blind = false;
  store.repairs.push_back(std::move(entry));
  return {};
}

kernel::Systemd own_systemd() {
  return kernel::Systemd(::geteuid() == 0 ? kernel::Manager::system : kernel::Manager::user);
}

}  // namespace

Result<StateStore> StateStore::open(const StateDir& state, Duration patience) {
  ASSIGN_OR_RETURN(auto lock, state.lock_journal(patience));
  ASSIGN_OR_RETURN(const auto boot_id, kernel::Machine::boot_id());
  const std::string path = state.journal_path();
  auto journal = open_verified(path, boot_id);
  const int code = journal ? 0 : journal.error().code;
  if (code == Database::kDamaged || code == Database::kUnwritable) {
    journal = Journal::stand_in(path, boot_id, journal.error());
  }
  RETURN_IF_FAILED(journal);
  StateStore store{&state, {}, std::move(lock), std::move(*journal), own_systemd(), path, boot_id};
  store.has_lost_records = !store.journal.is_whole();
  store.repair(nullptr);
  store.is_blind = store.has_lost_records && store.journal.is_stand_in();
  return store;
}

Result<StateStore> StateStore::borrow(const StateDir& state) {
  ASSIGN_OR_RETURN(const auto boot_id, kernel::Machine::boot_id());
  const std::string path = state.journal_path();
  return StateStore{
      &state,        {},   {},     Journal::stand_in(path, boot_id, {"a killed agent still has the journal locked"}),
      own_systemd(), path, boot_id};
}

void StateStore::keep_folder() {
  has_lost_folder = !state->keep(agent_lock, lock);
  journal.keep_room();
}

void StateStore::stand_in() {
  if (journal.fault() && !journal.is_stand_in()) journal = journal.stand_in(path, boot_id);
}

void StateStore::repair(const Records* living) {
  stand_in();
  if (!journal.is_stand_in() || has_lost_folder) return;
  std::ignore = return_to_disk(*this, living);  // The fault that it stands in for says enough.
}

}  // namespace sublet::agent
