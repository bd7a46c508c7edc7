#pragma once

#include "model/settings/lending.h"
#include "model/trace.h"
#include "state/db/database.h"

namespace sublet::agent {

// One resource over one minute.
struct UseSample {
  std::int64_t capacity = 0;
  std::int64_t set_aside = 0;
  std::int64_t service_requests = 0;
  std::int64_t batch_requests = 0;
  std::int64_t system = 0;
  std::int64_t services = 0;
  std::int64_t batch = 0;
};

struct NodeSample {
  std::int64_t unix_seconds = 0;
  std::optional<UseSample> cpu;
  std::optional<UseSample> memory;
};

// The same moment on both clocks. Only the date means anything after a reboot.
struct Moment {
  Instant instant;
  std::int64_t unix_milliseconds = 0;
};

// The node's past use, for `sublet replay`, and what the forecast has made of it. Every call can block.
class HistoryStore {
 public:
  static constexpr int kFormatVersion = 1;
  static constexpr Duration kSamplePeriod = 1min;
  static constexpr Duration kKeptFor = 14 * 24h;

  static std::string path_in(const std::string& state_dir) { return state_dir + "/history.db"; }
  static Result<HistoryStore> open(const std::string& path);
  // For a reader, which must not set up a file that an agent may be setting up.
  static Result<HistoryStore> visit(const std::string& path);

  Result<> append(const NodeSample& sample);
  Result<Trace> trace();
  // That the file has been damaged or removed since it was opened.
  std::optional<Error> damage();
  // Opens what is there after that, or an empty one in its place if it is not sound.
  static Result<HistoryStore> reopen(const std::string& path);

  Result<> save(const LendingState& state, Moment now);
  // Aged by the time since it was saved, or by none if the date has been set back.
  Result<LendingState> load(Moment now);

 private:
  explicit HistoryStore(Database database) : database_(std::move(database)) {}

  Database database_;
};

}  // namespace sublet::agent
