#pragma once

#include <array>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/units.h"

struct sqlite3;

namespace sublet::agent {

// The little of SQLite that the journal needs. Values travel as text, and a column's type converts them.
// An error's code is kDamaged, or kUnwritable when the disk is at fault.
class Database {
 public:
  using Cell = std::optional<std::string>;
  using Row = std::vector<Cell>;

  static constexpr int kDamaged = EBADMSG;
  static constexpr int kUnwritable = EIO;

  // Even a reader writes beside the file. A peek does not, and is right only while nobody changes it.
  enum class Access { peek, read, write };

  static Result<Database> open(const std::string& path, Access access = Access::write);
  // In memory, under that name.
  static Database scratch(const std::string& name);
  // With its log and the log's index.
  static void remove(const std::string& path);

  Result<> run_script(const char* sql);
  Result<std::vector<Row>> query(const char* sql, std::initializer_list<Cell> parameters = {});
  // Leaves in `rows` those that came before a failure.
  Result<> gather(std::vector<Row>& rows, const char* sql, std::initializer_list<Cell> parameters = {});
  Result<> execute(const char* sql, std::initializer_list<Cell> parameters = {});
  // All of `work` or none. May be nested.
  Result<> atomically(const std::function<Result<>()>& work);

  // From then on a commit outlives the process at once, and a loss of power only later. A sync flushes the disk's whole
  // cache, so beside a job that writes, it would stall the agent and every service on that disk.
  // This is for the file's one writer, so a change by anyone else counts as damage from then on.
  Result<> commit_without_syncing();
  // Takes the disk's blocks for the file and its log before they are needed.
  Result<> keep_room(Bytes for_file, Bytes for_log);
  // Reads every page.
  Result<> check_pages();

  // False for a file that has yet to be given a format. It refuses any format but `version`.
  Result<bool> is_set_up(int version);

  [[nodiscard]] std::unexpected<Error> refuse(std::string_view why) const;
  // Notes a fault. From then on, closing leaves the files as they are.
  std::unexpected<Error> blame(int code, std::string_view why);
  // The first damage that was met, or else the first fault of the disk.
  std::optional<Error> fault();

 private:
  // A file's inode, size and time of change.
  using Stamp = std::array<std::int64_t, 3>;
  using Stamps = std::array<Stamp, 3>;

  [[nodiscard]] Stamps read_stamps() const;
  void look_for_meddling();
  // Every call into SQLite that can touch the files goes through this.
  Result<> guarded(const std::function<Result<>()>& work);
  Result<> step_through(std::vector<Row>& rows, const char* sql, std::initializer_list<Cell> parameters);
  std::unexpected<Error> last_error();

  std::string path_;
  std::shared_ptr<sqlite3> handle_;
  std::optional<Error> fault_;
  std::optional<Stamps> stamps_;  // As we left the files, if we are their writer.
};

}  // namespace sublet::agent
