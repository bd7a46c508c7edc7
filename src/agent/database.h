#pragma once

#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"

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

  Result<> run_script(const char* sql);
  Result<std::vector<Row>> query(const char* sql, std::initializer_list<Cell> parameters = {});
  // Leaves in `rows` those that came before a failure.
  Result<> gather(std::vector<Row>& rows, const char* sql, std::initializer_list<Cell> parameters = {});
  Result<> execute(const char* sql, std::initializer_list<Cell> parameters = {});
  // All of `work` or none. May be nested.
  Result<> atomically(const std::function<Result<>()>& work);

  // From then on a commit outlives the process at once, and a loss of power only later. A sync flushes the disk's whole
  // cache, so beside a job that writes, it would stall the agent and every service on that disk.
  Result<> commit_without_syncing();

  // False for a file that has yet to be given a format. It refuses any format but `version`.
  Result<bool> is_set_up(int version);

  [[nodiscard]] std::unexpected<Error> refuse(std::string_view why) const;
  // Notes a fault. From then on, closing leaves the files as they are.
  std::unexpected<Error> blame(int code, std::string_view why);
  // The first that was met, if any. Removing or replacing the file is damage too.
  std::optional<Error> fault();

 private:
  std::unexpected<Error> last_error();

  std::string path_;
  std::shared_ptr<sqlite3> handle_;
  std::optional<Error> fault_;
};

}  // namespace sublet::agent
