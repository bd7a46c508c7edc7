#pragma once

#include <span>
#include <vector>

#include "state/db/database.h"
#include "state/records.h"

namespace sublet::agent {

// What is empty matches all.
struct AuditFilter {
  std::string pod;  // "NAMESPACE/NAME", or a name in any namespace. Its containers match too.
  std::string action;
  std::optional<std::int64_t> since_ms;
  std::optional<std::int64_t> until_ms;
};

// What the agent has changed and how to undo it. A change is on disk when its call returns, so every call can block.
class Journal {
 public:
  static constexpr int kFormatVersion = 2;
  static constexpr int kMostAuditEntries = 20'000;

  // A reboot has undone everything, so a journal from another boot keeps only its audit trail.
  static Result<Journal> open(const std::string& path, const std::string& boot_id);
  // Changes nothing, and may be used while an agent runs.
  static Result<Journal> open_to_read(const std::string& path);

  // Reads every page and record, and writes nothing, as opening a damaged file might. No file at all passes.
  static Result<> verify(const std::string& path);
  // Takes the place, in memory, of the journal at `path`, which has that fault. It starts with what can be read there.
  // It can forget, and refuses to save anything new, since that would not outlive the process.
  static Journal stand_in(const std::string& path, const std::string& boot_id, Error fault);
  // The same for this one, whose file may no longer be at its path.
  Journal stand_in(const std::string& path, const std::string& boot_id);

  // Why it cannot be relied on, if it cannot.
  std::optional<Error> fault() { return stands_in_for_ ? stands_in_for_ : database_.fault(); }
  [[nodiscard]] bool is_stand_in() const { return stands_in_for_.has_value(); }
  // False for a stand-in that could not read everything.
  [[nodiscard]] bool is_whole() const { return is_whole_; }

  // These note damage as its fault, and read past the cache: the first one page, and the second all.
  void glance();
  Result<> verify();
  // So that it can still be written once the disk is full. It tries again each time, until it has the room.
  void keep_room();
  // While `work` runs, even a stand-in saves.
  Result<> insisting(const std::function<Result<>()>& work);
  // Saves these, even in a stand-in. A parent cgroup that is already here stays.
  Result<> take(const Records& records);
  // Takes the stand-in's records, in place of its own if that is whole, and adds its audit trail.
  Result<> take_over(Journal& stand_in);
  // Leaves nothing in the write-ahead log, so that the file can be renamed once it is closed.
  Result<> checkpoint() { return database_.run_script("PRAGMA wal_checkpoint(TRUNCATE)"); }

  Result<> atomically(const std::function<Result<>()>& work) { return database_.atomically(work); }

  Result<std::vector<Setting>> settings();
  Result<> save(const Setting& setting);
  Result<> save_all(const std::vector<Setting>& settings);  // All of them or none.
  Result<> forget(const Setting& setting);

  // The groups that hold launches are not among these.
  Result<std::vector<Group>> groups();
  Result<> save(const Group& group);
  Result<> forget(const Group& group);

  Result<std::vector<Launch>> launches();
  Result<> save(const Launch& launch);
  Result<> forget(const Launch& launch);

  Result<std::optional<ParentCgroup>> parent_cgroup();
  Result<> save(const ParentCgroup& parent_cgroup);
  Result<> forget_parent_cgroup();

  // Oldest first.
  Result<std::vector<AuditEntry>> latest_audit(std::int64_t count, const AuditFilter& filter = {});
  // When a value that begins so was last written there, if the audit trail reaches back that far.
  Result<std::optional<std::int64_t>> last_change(const std::string& target, const std::string& file,
                                                  const std::string& beginning);
  Result<> append(std::span<const AuditEntry> entries);

 private:
  explicit Journal(Database database) : database_(std::move(database)) {}
  // Its format's version, which is 0 when it is blank.
  Result<std::int64_t> check_format();
  Result<> prepare(const std::string& boot_id);
  static Journal stand_in_for(Database* source, const std::string& path, const std::string& boot_id, Error fault);
  [[nodiscard]] std::unexpected<Error> cannot_save() const { return std::unexpected(*stands_in_for_); }

  Database database_;
  std::optional<Error> stands_in_for_;
  bool is_whole_ = true;
  bool has_room_ = false;
  std::optional<ParentCgroup>
      last_parent_cgroup_;  // Nothing else in the agent knows all of it, should the file be lost.
};

}  // namespace sublet::agent
