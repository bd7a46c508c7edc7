#include "state/db/database.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "base/fd.h"
#include "base/text.h"
#include "state/db/mapping_guard.h"

namespace sublet::agent {
namespace {

// Without a log the file has it all. With one, its index has to be kept in the heap, which takes an exclusive lock.
std::string uri_to_peek_at(const std::string& path) {
  std::string uri = "file:";
  for (const char byte : path) uri += fmt::format("%{:02x}", static_cast<unsigned char>(byte));
  struct stat log{};
  const bool has_log = ::stat((path + "-wal").c_str(), &log) == 0 && log.st_size > 0;
  return uri + (has_log ? "?vfs=unix-none" : "?immutable=1");
}

void leave_alone_on_close(sqlite3* handle) {
  if (handle != nullptr) sqlite3_db_config(handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
}

void close_guarded(sqlite3* handle) {
  const MappingGuard guard;
  sqlite3_close(handle);
}

}  // namespace

Result<Database> Database::open(const std::string& path, Access access) {
  Database database;
  database.path_ = path;
  sqlite3* handle = nullptr;
  const bool peeks = access == Access::peek;
  const int mode = access == Access::write ? SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE : SQLITE_OPEN_READONLY;
  const int status = sqlite3_open_v2((peeks ? uri_to_peek_at(path) : path).c_str(), &handle,
                                     mode | SQLITE_OPEN_NOFOLLOW | (peeks ? SQLITE_OPEN_URI : 0), nullptr);
  database.handle_.reset(handle, close_guarded);
  if (status != SQLITE_OK) return database.last_error();
  sqlite3_busy_timeout(handle, 5000);
  if (peeks) {
    leave_alone_on_close(handle);
    RETURN_IF_FAILED(database.run_script("PRAGMA locking_mode = EXCLUSIVE"));
  }
  return database;
}

Database Database::scratch(const std::string& name) {
  auto database = open(":memory:");
  if (!database) throw std::bad_alloc();
  database->path_ = name;
  return std::move(*database);
}

void Database::remove(const std::string& path) {
  for (const char* suffix : {"", "-wal", "-shm"}) ::unlink((path + suffix).c_str());
}

std::unexpected<Error> Database::refuse(std::string_view why) const { return fail("{}: {}", printable(path_), why); }

std::unexpected<Error> Database::blame(int code, std::string_view why) {
  const Error error{refuse(why).error().message, code};
  if (!fault_ || (code == kDamaged && fault_->code != kDamaged)) fault_ = error;
  leave_alone_on_close(handle_.get());
  return std::unexpected(error);
}

std::optional<Error> Database::fault() {
  look_for_meddling();
  return fault_;
}

Database::Stamps Database::read_stamps() const {
  const auto stamp = [&](const char* suffix, bool is_timed) -> Stamp {
    struct stat file{};
    if (::stat((path_ + suffix).c_str(), &file) != 0) return {};
    return {static_cast<std::int64_t>(file.st_ino), file.st_size,
            is_timed ? file.st_mtim.tv_sec * 1'000'000'000 + file.st_mtim.tv_nsec : 0};
  };
  return {stamp("", true), stamp("-wal", true), stamp("-shm", false)};  // Readers write to the index too.
}

// SQLite would take an older copy, or a file without its log, for a sound one.
void Database::look_for_meddling() {
  if (!stamps_ || sqlite3_get_autocommit(handle_.get()) == 0 || read_stamps() == stamps_) return;
  std::ignore = blame(kDamaged, "it has been removed, cut short or overwritten");
}

Result<> Database::guarded(const std::function<Result<>()>& work) {
  look_for_meddling();
  const MappingGuard guard;
  Result<> outcome = work();
  if (guard.has_caught()) return blame(kDamaged, "the index of its log has been cut short");
  if (stamps_ && sqlite3_get_autocommit(handle_.get()) != 0) {
    const Stamps left = read_stamps();
    // We never replace a file, so that happened beside the work.
    if (std::ranges::equal(left, *stamps_, [](const Stamp& a, const Stamp& b) { return a[0] == b[0]; })) stamps_ = left;
  }
  return outcome;
}

std::unexpected<Error> Database::last_error() {
  const std::string why = sqlite3_errmsg(handle_.get());
  // SQLite tries again to read what it could not create, and reports that.
  const int cause = ::access(path_.c_str(), W_OK) != 0 && errno == EROFS ? EROFS : sqlite3_system_errno(handle_.get());
  switch (sqlite3_errcode(handle_.get())) {
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB: return blame(kDamaged, why);
    case SQLITE_FULL:
    case SQLITE_READONLY: return blame(kUnwritable, why);
    case SQLITE_IOERR:
    case SQLITE_CANTOPEN:
      return blame(kUnwritable, cause != 0 ? fmt::format("{} ({})", why, errno_error(cause).message) : why);
    default: return refuse(why);
  }
}

Result<> Database::run_script(const char* sql) {
  return guarded([&]() -> Result<> {
    if (sqlite3_exec(handle_.get(), sql, nullptr, nullptr, nullptr) != SQLITE_OK) return last_error();
    return {};
  });
}

Result<std::vector<Database::Row>> Database::query(const char* sql, std::initializer_list<Cell> parameters) {
  std::vector<Row> rows;
  RETURN_IF_FAILED(gather(rows, sql, parameters));
  return rows;
}

Result<> Database::gather(std::vector<Row>& rows, const char* sql, std::initializer_list<Cell> parameters) {
  return guarded([&] { return step_through(rows, sql, parameters); });
}

Result<> Database::step_through(std::vector<Row>& rows, const char* sql, std::initializer_list<Cell> parameters) {
  sqlite3_stmt* statement = nullptr;
  if (sqlite3_prepare_v2(handle_.get(), sql, -1, &statement, nullptr) != SQLITE_OK) return last_error();
  const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)> owner(statement, sqlite3_finalize);
  int index = 0;
  for (const Cell& parameter : parameters) {
    ++index;
    if (parameter && sqlite3_bind_text64(statement, index, parameter->data(), parameter->size(), SQLITE_STATIC,
                                         SQLITE_UTF8) != SQLITE_OK) {
      return last_error();
    }
  }

  int status = SQLITE_OK;
  while ((status = sqlite3_step(statement)) == SQLITE_ROW) {
    Row& row = rows.emplace_back();
    for (int column = 0; column < sqlite3_column_count(statement); ++column) {
      const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(statement, column));
      row.push_back(text != nullptr ? Cell(text) : std::nullopt);
    }
  }
  if (status != SQLITE_DONE) return last_error();
  return {};
}

Result<> Database::execute(const char* sql, std::initializer_list<Cell> parameters) {
  RETURN_IF_FAILED(query(sql, parameters));
  return {};
}

Result<> Database::commit_without_syncing() {
  // The last of these makes the log.
  RETURN_IF_FAILED(run_script(
      "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA cache_size = 16; PRAGMA user_version"));
  if (*sqlite3_db_filename(handle_.get(), "main") != '\0') stamps_ = read_stamps();
  return {};
}

Result<> Database::keep_room(Bytes for_file, Bytes for_log) {
  return guarded([&]() -> Result<> {
    // SQLite has to do this one, since closing a descriptor of our own would drop its locks on the file.
    auto chunk = static_cast<int>(for_file.count);
    sqlite3_int64 size = for_file.count;
    sqlite3_file_control(handle_.get(), "main", SQLITE_FCNTL_CHUNK_SIZE, &chunk);
    const Fd log(::open((path_ + "-wal").c_str(), O_WRONLY | O_NOFOLLOW | O_CLOEXEC));
    if (::fallocate(log.get(), FALLOC_FL_KEEP_SIZE, 0, for_log.count) != 0 ||
        sqlite3_file_control(handle_.get(), "main", SQLITE_FCNTL_SIZE_HINT, &size) != SQLITE_OK) {
      return refuse("there is no room");
    }
    return {};
  });
}

Result<> Database::check_pages() {
  ASSIGN_OR_RETURN(const auto findings, query("PRAGMA quick_check(1)"));
  if (findings.at(0).at(0) != "ok") return blame(kDamaged, "some of its pages are damaged");
  return {};
}

Result<bool> Database::is_set_up(int version) {
  ASSIGN_OR_RETURN(const auto header, query("PRAGMA user_version"));
  const std::string found = header.at(0).at(0).value_or("");
  if (found == "0" || found == std::to_string(version)) return found != "0";
  return refuse(fmt::format("its format is version {} and this sublet reads {}", found, version));
}

Result<> Database::atomically(const std::function<Result<>()>& work) {
  if (sqlite3_get_autocommit(handle_.get()) == 0) return work();
  RETURN_IF_FAILED(run_script("BEGIN IMMEDIATE"));
  Result<> outcome = work();
  if (outcome) outcome = run_script("COMMIT");
  if (!outcome) std::ignore = run_script("ROLLBACK");
  return outcome;
}

}  // namespace sublet::agent
