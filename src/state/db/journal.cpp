#include "state/db/journal.h"

#include <algorithm>

#include "base/text.h"
#include "state/db/journal_format.h"

namespace sublet::agent {
namespace {

using namespace journal_format;
using Cell = Database::Cell;

constexpr std::string_view kApplicationId = "1937072748";  // "subl"

// A full audit trail takes under 3 MiB, and SQLite uses its log anew after 4.
constexpr Bytes kRoomForFile = 4_MiB;
constexpr Bytes kRoomForLog = 5_MiB;

constexpr const char* kForgetAll = "DELETE FROM home; DELETE FROM groups; DELETE FROM launches; DELETE FROM settings";

// systemd's "unset", the largest unsigned number, is stored as -1.
Cell cell(std::integral auto number) { return std::to_string(static_cast<std::int64_t>(number)); }

Cell cell(const std::optional<kernel::RawValue>& raw) { return raw ? Cell(to_string(*raw)) : std::nullopt; }

template <class Unit>
Cell cell(const std::optional<Amount<Unit>>& amount) {
  return amount ? cell(amount->count) : std::nullopt;
}

template <class Record>
Result<std::vector<Record>> load(Database& database, Record (*read)(RowReader&), const char* sql,
                                 std::initializer_list<Cell> parameters = {}) {
  ASSIGN_OR_RETURN(const auto rows, database.query(sql, parameters));
  std::vector<Record> records;
  for (const Database::Row& row : rows) {
    RowReader reader(row);
    records.push_back(read(reader));
    if (!reader.is_sound())
      return database.blame(Database::kDamaged, fmt::format("the record of {} is damaged", quote(row[0].value_or(""))));
  }
  return records;
}

// A bad page ends a scan, so a second one comes from the other end. Records may thus repeat.
template <class Record>
std::vector<Record> salvage_table(Database& database, Record (*read)(RowReader&), const std::string& sql,
                                  bool& is_whole) {
  std::vector<Database::Row> rows;
  if (!database.gather(rows, (sql + " ORDER BY rowid").c_str())) {
    is_whole = false;
    std::ignore = database.gather(rows, (sql + " ORDER BY rowid DESC").c_str());
  }
  std::vector<Record> records;
  for (const Database::Row& row : rows) {
    RowReader reader(row);
    Record record = read(reader);
    if (reader.is_sound()) records.push_back(std::move(record));
    is_whole = is_whole && reader.is_sound();
  }
  return records;
}

template <class Record>
bool is_among(const Result<std::vector<Record>>& records, const Record& record) {
  return records && std::ranges::count(*records, record) > 0;
}

constexpr const char* kSelectParentCgroup = "SELECT * FROM home";

Records salvage(Database& database, bool& is_whole) {
  Records records{salvage_table(database, read_setting, "SELECT * FROM settings", is_whole),
                  salvage_table(database, read_group, "SELECT * FROM groups", is_whole),
                  salvage_table(database, read_launch, "SELECT * FROM launches", is_whole)};
  for (ParentCgroup& parent_cgroup : salvage_table(database, read_parent_cgroup, kSelectParentCgroup, is_whole))
    records.parent_cgroup = std::move(parent_cgroup);
  return records;
}

}  // namespace

Result<Journal> Journal::open(const std::string& path, const std::string& boot_id) {
  ASSIGN_OR_RETURN(auto database, Database::open(path));
  Journal journal(std::move(database));
  RETURN_IF_FAILED(journal.prepare(boot_id));
  return journal;
}

Result<Journal> Journal::open_to_read(const std::string& path) {
  auto database = Database::open(path, Database::Access::read);
  if (database && !database->query("PRAGMA user_version") &&
      database->fault().value_or(Error{}).code == Database::kUnwritable) {
    database = Database::open(path, Database::Access::peek);
  }
  RETURN_IF_FAILED(database);
  Journal journal(std::move(*database));
  ASSIGN_OR_RETURN(const auto version, journal.check_format());
  if (version == 0) return journal.database_.refuse("no agent has written to it yet");
  return journal;
}

Journal Journal::stand_in(const std::string& path, const std::string& boot_id, Error fault) {
  auto source = Database::open(path, Database::Access::peek);
  Journal journal = stand_in_for(source ? &*source : nullptr, path, boot_id, std::move(fault));
  journal.is_whole_ = journal.is_whole_ || ::access(path.c_str(), F_OK) != 0;
  return journal;
}

Journal Journal::stand_in(const std::string& path, const std::string& boot_id) {
  Journal journal = stand_in_for(&database_, path, boot_id, fault().value_or(Error{}));
  if (last_parent_cgroup_) std::ignore = journal.insisting([&] { return journal.save(*last_parent_cgroup_); });
  return journal;
}

Journal Journal::stand_in_for(Database* source, const std::string& path, const std::string& boot_id, Error fault) {
  Journal journal(Database::scratch(path));
  journal.is_whole_ = journal.prepare(boot_id) && source != nullptr;
  const auto cell_of = [&](const char* sql) -> Cell {
    const auto rows = source->query(sql);
    return rows && !rows->empty() ? rows->front().at(0) : std::nullopt;
  };
  if (source != nullptr) {
    // With the boot unknown, a record still has to match its cgroup's inode and value before anything is undone.
    const bool has_nothing = cell_of("SELECT count(*) FROM sqlite_schema") == "0" ||
                             cell_of("SELECT id FROM boot").value_or(boot_id) != boot_id;
    const auto version = parse_integer(cell_of("PRAGMA user_version").value_or(""));
    const bool is_ours = version >= 1 && version <= kFormatVersion;
    if (!has_nothing && (!is_ours || !journal.take(salvage(*source, journal.is_whole_)))) journal.is_whole_ = false;
  }
  journal.stands_in_for_ = std::move(fault);
  return journal;
}

Result<> Journal::verify(const std::string& path) {
  if (::access(path.c_str(), F_OK) != 0) return {};
  ASSIGN_OR_RETURN(auto opened, Database::open(path, Database::Access::peek));
  Journal journal(std::move(opened));
  ASSIGN_OR_RETURN(const auto version, journal.check_format());
  return version == 0 ? Result<>{} : journal.verify();
}

void Journal::glance() { std::ignore = database_.run_script("PRAGMA shrink_memory; SELECT id FROM boot"); }

Result<> Journal::verify() {
  glance();
  RETURN_IF_FAILED(database_.check_pages());
  bool is_whole = true;
  salvage(database_, is_whole);
  if (is_whole) return {};
  std::ignore = database_.blame(Database::kDamaged, "a record is damaged");
  return std::unexpected(*database_.fault());
}

void Journal::keep_room() {
  if (!has_room_ && !fault()) has_room_ = database_.keep_room(kRoomForFile, kRoomForLog).has_value();
}

Result<> Journal::insisting(const std::function<Result<>()>& work) {
  auto fault = std::exchange(stands_in_for_, std::nullopt);
  Result<> outcome = work();
  stands_in_for_ = std::move(fault);
  return outcome;
}

Result<> Journal::take(const Records& records) {
  const auto save_all = [&]() -> Result<> {
    for (const Setting& setting : records.settings) RETURN_IF_FAILED(save(setting));
    for (const Group& group : records.groups) RETURN_IF_FAILED(save(group));
    for (const Launch& launch : records.launches) RETURN_IF_FAILED(save(launch));
    return records.parent_cgroup && !parent_cgroup().value_or(std::nullopt) ? save(*records.parent_cgroup) : Result<>{};
  };
  return insisting([&] { return atomically(save_all); });
}

Result<> Journal::take_over(Journal& stand_in) {
  bool is_whole = stand_in.is_whole_;
  const Records records = salvage(stand_in.database_, is_whole);
  ASSIGN_OR_RETURN(const auto audit, stand_in.latest_audit(kMostAuditEntries));
  return atomically([&]() -> Result<> {
    if (is_whole) RETURN_IF_FAILED(database_.run_script(kForgetAll));
    RETURN_IF_FAILED(take(records));
    return append(audit);
  });
}

Result<std::int64_t> Journal::check_format() {
  ASSIGN_OR_RETURN(const auto header,
                   database_.query("SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema) "
                                   "FROM pragma_application_id, pragma_user_version"));
  RowReader row(header.at(0));
  const bool ours = row.text() == kApplicationId;
  const std::int64_t version = row.number();
  if (row.number() == 0) return 0;
  if (!ours || version < 1) return database_.refuse("this is not a sublet journal");
  if (version > kFormatVersion) {
    return database_.refuse(
        fmt::format("its format is version {} and this sublet reads {}; use the newer sublet that wrote it", version,
                    kFormatVersion));
  }
  // A damaged page is no reason to refuse it: verify() deals with that.
  std::vector<Database::Row> knobs;
  std::ignore = database_.gather(knobs, "SELECT DISTINCT knob FROM settings");
  for (const Database::Row& knob : knobs) {
    const std::string name = knob.at(0).value_or("");
    if (parse_knob(name) || !is_alphanumeric_or(name, "-: ")) continue;
    return database_.refuse(fmt::format(
        "it has the setting {}, which this sublet does not know; use the newer sublet that wrote it", quote(name)));
  }
  return version;
}

Result<> Journal::prepare(const std::string& boot_id) {
  ASSIGN_OR_RETURN(const auto version, check_format());
  RETURN_IF_FAILED(database_.commit_without_syncing());  // A reboot undoes all that it records.
  return atomically([&]() -> Result<> {
    if (version < 1) RETURN_IF_FAILED(database_.run_script(kSchema));
    if (version < 2) RETURN_IF_FAILED(database_.run_script(kToVersion2));
    ASSIGN_OR_RETURN(const auto boot, database_.query("SELECT id FROM boot"));
    if (!boot.empty() && boot.front()[0] == boot_id) return {};
    if (!boot.empty()) {
      const AuditEntry entry{.action = "reboot", .target = "node", .reason = "the reboot has undone every change"};
      RETURN_IF_FAILED(append({&entry, 1}));
    }
    RETURN_IF_FAILED(database_.run_script(kForgetAll));
    RETURN_IF_FAILED(database_.run_script("DELETE FROM boot"));
    return database_.execute("INSERT INTO boot VALUES (?)", {boot_id});
  });
}

Result<std::vector<Setting>> Journal::settings() {
  return load(database_, read_setting, "SELECT * FROM settings ORDER BY path, knob");
}

Result<> Journal::save_all(const std::vector<Setting>& settings) {
  return atomically([&]() -> Result<> {
    for (const Setting& setting : settings) RETURN_IF_FAILED(save(setting));
    return {};
  });
}

Result<> Journal::save(const Setting& setting) {
  if (stands_in_for_) {
    const auto known = load(database_, read_setting, "SELECT * FROM settings WHERE path = ? AND knob = ?",
                            {setting.path, name_of(setting.knob)});
    Setting wider = setting;
    wider.leased = true;
    if (!is_among(known, setting) && !is_among(known, wider)) return cannot_save();
  }
  const UnitOverride unit_override = setting.unit_override.value_or(UnitOverride{});
  const auto if_overridden = [&](const Cell& value) { return setting.unit_override ? value : std::nullopt; };
  return database_.execute(
      "REPLACE INTO settings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      {setting.path, cell(setting.inode), name_of(setting.knob), setting.target, to_string(setting.original),
       cell(setting.persistent), cell(setting.previous), cell(setting.leased), if_overridden(unit_override.unit),
       if_overridden(unit_override.property), if_overridden(cell(unit_override.original)),
       if_overridden(cell(unit_override.ours)), if_overridden(cell(unit_override.previous)),
       if_overridden(cell(unit_override.had_drop_in))});
}

Result<> Journal::forget(const Setting& setting) {
  return database_.execute("DELETE FROM settings WHERE path = ? AND knob = ?", {setting.path, name_of(setting.knob)});
}

Result<std::vector<Group>> Journal::groups() {
  return load(database_, read_group, "SELECT * FROM groups ORDER BY memory");
}

Result<> Journal::save(const Group& group) {
  if (stands_in_for_ && !is_among(groups(), group)) return cannot_save();
  const auto& [cpu, cpuacct, memory, unified, no_cpuset, blkio, pids] = group.paths.all;
  return database_.execute(
      "INSERT INTO groups VALUES (?, ?, ?, ?, ?, ?6, ?7) "
      "ON CONFLICT DO UPDATE SET blkio = ?6, pids = ?7 WHERE (blkio, pids) != (?6, ?7)",
      {cpu, cpuacct, memory, unified, group.unit, blkio, pids});
}

Result<> Journal::forget(const Group& group) {
  return database_.execute("DELETE FROM groups WHERE memory = ?", {group.paths[kernel::Hierarchy::memory]});
}

Result<std::vector<Launch>> Journal::launches() {
  return load(database_, read_launch, "SELECT * FROM launches ORDER BY name, uid");
}

Result<> Journal::save(const Launch& launch) {
  if (stands_in_for_ && !is_among(launches(), launch)) return cannot_save();
  const auto& [cpu, cpuacct, memory, unified, no_cpuset, blkio, pids] = launch.group.paths.all;
  return database_.execute(
      "REPLACE INTO launches VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      {launch.uid, launch.name, Cell(to_string(launch.pod_class)), cell(launch.resources.cpu),
       cell(launch.resources.memory), cpu, cpuacct, memory, unified, launch.group.unit, blkio, pids});
}

Result<> Journal::forget(const Launch& launch) {
  return database_.execute("DELETE FROM launches WHERE uid = ?", {launch.uid});
}

Result<std::optional<ParentCgroup>> Journal::parent_cgroup() {
  ASSIGN_OR_RETURN(const auto homes, load(database_, read_parent_cgroup, kSelectParentCgroup));
  if (!homes.empty() && !database_.fault()) last_parent_cgroup_ = homes.front();
  return homes.empty() ? std::nullopt : std::optional(homes.front());
}

Result<> Journal::save(const ParentCgroup& parent_cgroup) {
  if (stands_in_for_ && this->parent_cgroup() != parent_cgroup) return cannot_save();
  const auto& [cpu, cpuacct, memory, unified, no_cpuset, blkio, pids] = parent_cgroup.paths.all;
  RETURN_IF_FAILED(database_.execute("REPLACE INTO home VALUES (1, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                                     {Cell(to_string(parent_cgroup.driver)), cpu, cpuacct, memory, unified,
                                      parent_cgroup.controllers, parent_cgroup.leaf_cgroup, blkio, pids}));
  last_parent_cgroup_ = parent_cgroup;
  return {};
}

Result<> Journal::forget_parent_cgroup() {
  last_parent_cgroup_.reset();
  return database_.execute("DELETE FROM home");
}

// A pod's targets are "pod/NAMESPACE/NAME" and "container/NAMESPACE/NAME/CONTAINER".
Result<std::vector<AuditEntry>> Journal::latest_audit(std::int64_t count, const AuditFilter& filter) {
  using Limits = std::numeric_limits<std::int64_t>;
  auto entries = load(database_, read_audit, R"(
      SELECT action, target, file, old_value, value, reason, time_ms
      FROM (SELECT *, substr(target, instr(target, '/') + 1) || '/' AS place FROM audit)
      WHERE ?2 IN ('', action) AND time_ms BETWEEN CAST(?3 AS INTEGER) AND CAST(?4 AS INTEGER) AND (?1 = '' OR (
        (target GLOB 'pod/*' OR target GLOB 'container/*') AND
        instr(iif(instr(?1, '/'), place, substr(place, instr(place, '/') + 1)), ?1 || '/') = 1))
      ORDER BY id DESC LIMIT ?5)",
                      {filter.pod, filter.action, cell(filter.since_ms.value_or(Limits::min())),
                       cell(filter.until_ms.value_or(Limits::max())), cell(count)});
  if (entries) std::ranges::reverse(*entries);
  return entries;
}

Result<std::optional<std::int64_t>> Journal::last_change(const std::string& target, const std::string& file,
                                                         const std::string& beginning) {
  ASSIGN_OR_RETURN(
      const auto rows,
      database_.query("SELECT time_ms FROM audit WHERE target = ? AND file = ? AND action IN ('write', 'restore') "
                      "AND instr('.' || value, '.' || ?) = 1 ORDER BY id DESC LIMIT 1",
                      {target, file, beginning}));
  return rows.empty() ? std::nullopt : parse_integer(rows.front().at(0).value_or(""));
}

Result<> Journal::append(std::span<const AuditEntry> entries) {
  return atomically([&]() -> Result<> {
    for (const AuditEntry& entry : entries) {
      RETURN_IF_FAILED(database_.execute(
          "INSERT INTO audit VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
          {entry.action, entry.target, entry.file, entry.old_value, entry.value, entry.reason, cell(entry.time_ms)}));
    }
    return database_.execute("DELETE FROM audit WHERE id <= (SELECT max(id) FROM audit) - ?",
                             {cell(kMostAuditEntries)});
  });
}

}  // namespace sublet::agent
