// The journal's tables, and the records that their rows hold.
// A change to them needs a new version, with a step from the last one.
#pragma once

#include "base/text.h"
#include "state/db/database.h"
#include "state/records.h"

namespace sublet::agent::journal_format {

inline constexpr const char* kSchema = R"(
PRAGMA application_id = 1937072748;
PRAGMA user_version = 1;
CREATE TABLE boot (id TEXT NOT NULL);
CREATE TABLE home (
  only INTEGER PRIMARY KEY CHECK (only = 1), driver TEXT NOT NULL, cpu TEXT NOT NULL, cpuacct TEXT NOT NULL,
  memory TEXT NOT NULL, unified TEXT NOT NULL, controllers TEXT NOT NULL, shelter TEXT NOT NULL);
CREATE TABLE groups (
  cpu TEXT NOT NULL, cpuacct TEXT NOT NULL, memory TEXT PRIMARY KEY, unified TEXT NOT NULL, unit TEXT NOT NULL);
CREATE TABLE launches (
  uid TEXT PRIMARY KEY, name TEXT NOT NULL, class TEXT NOT NULL, cpu_milli INTEGER, memory_bytes INTEGER,
  cpu TEXT NOT NULL, cpuacct TEXT NOT NULL, memory TEXT NOT NULL, unified TEXT NOT NULL, unit TEXT NOT NULL);
CREATE TABLE settings (
  path TEXT NOT NULL, inode INTEGER NOT NULL, knob TEXT NOT NULL, target TEXT NOT NULL, original TEXT NOT NULL,
  standing TEXT, previous TEXT, supervised INTEGER NOT NULL, unit TEXT, property TEXT, property_original INTEGER,
  property_ours INTEGER, property_previous INTEGER, had_drop_in INTEGER, PRIMARY KEY (path, knob));
CREATE TABLE audit (
  id INTEGER PRIMARY KEY, action TEXT NOT NULL, target TEXT NOT NULL, file TEXT NOT NULL, old_value TEXT NOT NULL,
  value TEXT NOT NULL, reason TEXT NOT NULL, time_ms INTEGER NOT NULL);
)";

// A new journal is made as version 1, and takes the same step as an old one.
inline constexpr const char* kToVersion2 = R"(
PRAGMA user_version = 2;
ALTER TABLE home ADD blkio TEXT NOT NULL DEFAULT '';
ALTER TABLE home ADD pids TEXT NOT NULL DEFAULT '';
ALTER TABLE groups ADD blkio TEXT NOT NULL DEFAULT '';
ALTER TABLE groups ADD pids TEXT NOT NULL DEFAULT '';
ALTER TABLE launches ADD blkio TEXT NOT NULL DEFAULT '';
ALTER TABLE launches ADD pids TEXT NOT NULL DEFAULT '';
)";

// Takes a row's cells from left to right, and remembers whether any made no sense.
class RowReader {
 public:
  explicit RowReader(const Database::Row& row) : row_(row) {}

  [[nodiscard]] bool is_sound() const { return sound_; }
  [[nodiscard]] bool at_null() const { return !row_.at(next_); }
  std::string text() { return row_.at(next_++).value_or(""); }
  std::int64_t number() { return parsed(parse_integer); }
  std::uint64_t unsigned_number() { return static_cast<std::uint64_t>(number()); }
  kernel::CgroupPaths paths() { return {{text(), text(), text(), text()}}; }

  // Version 1 lacks these, and is read as it is where it cannot be written.
  void finish_paths(kernel::CgroupPaths& paths) {
    for (const Hierarchy hierarchy : {Hierarchy::blkio, Hierarchy::pids}) {
      if (next_ < row_.size()) paths[hierarchy] = text();
    }
  }

  template <class T>
  std::optional<T> nullable(std::optional<T> (*parse)(std::string_view)) {
    const Database::Cell& next = row_.at(next_++);
    const std::optional<T> value = next ? parse(*next) : std::nullopt;
    sound_ = sound_ && (value || !next);
    return value;
  }

  template <class T>
  T parsed(std::optional<T> (*parse)(std::string_view)) {
    sound_ = sound_ && !at_null();
    return nullable(parse).value_or(T{});
  }

  template <class Quantity>
  std::optional<Quantity> amount() {
    const auto count = nullable(parse_integer);
    return count ? std::optional(Quantity{*count}) : std::nullopt;
  }

 private:
  const Database::Row& row_;
  std::size_t next_ = 0;
  bool sound_ = true;
};

Setting read_setting(RowReader& row);
Group read_group(RowReader& row);
Launch read_launch(RowReader& row);
ParentCgroup read_parent_cgroup(RowReader& row);
AuditEntry read_audit(RowReader& row);

}  // namespace sublet::agent::journal_format
