#include "state/history/history_store.h"

#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"

namespace sublet::agent {
namespace {

// Amounts are millicores or bytes. `resource` is 0 for CPU, and for memory 1 plus the MemoryScope.
// Durations are milliseconds, and an age counts back from `saved_at`.
constexpr const char* kHistorySchema = R"(
BEGIN;
CREATE TABLE samples (
  number INTEGER NOT NULL, resource INTEGER NOT NULL, unix_seconds INTEGER NOT NULL,
  capacity INTEGER, set_aside INTEGER, service_requests INTEGER, batch_requests INTEGER,
  system_use INTEGER, service_use INTEGER, batch_use INTEGER, PRIMARY KEY (number, resource)) WITHOUT ROWID;
CREATE TABLE forecasts (
  resource INTEGER PRIMARY KEY, saved_at INTEGER NOT NULL, age INTEGER NOT NULL,
  level INTEGER NOT NULL, swing INTEGER NOT NULL, learnt_for INTEGER NOT NULL, highest_system INTEGER NOT NULL);
CREATE TABLE peaks (resource INTEGER NOT NULL, age INTEGER NOT NULL, use INTEGER NOT NULL);
CREATE TABLE services (
  scope INTEGER NOT NULL,
  cpu_measured_for INTEGER NOT NULL, cpu_settled INTEGER NOT NULL,
  cpu_typical INTEGER NOT NULL, cpu_highest INTEGER NOT NULL,
  memory_measured_for INTEGER NOT NULL, memory_settled INTEGER NOT NULL,
  memory_typical INTEGER NOT NULL, memory_highest INTEGER NOT NULL, uid TEXT NOT NULL);
PRAGMA user_version = 1;
COMMIT;
)";

constexpr std::int64_t kMostSamples = HistoryStore::kKeptFor / HistoryStore::kSamplePeriod;
constexpr std::int64_t kLargest = std::int64_t{1} << 60;

std::string cell(std::int64_t number) { return std::to_string(std::clamp<std::int64_t>(number, 0, kLargest)); }
std::string cell(double amount) { return cell(static_cast<std::int64_t>(std::min(std::round(amount), 1e18))); }
std::string cell(Duration duration) { return cell(duration / 1ms); }

// Takes a row's cells from left to right.
class Cells {
 public:
  Cells(const Database::Row& row, bool& damaged) : next_(row.begin()), damaged_(damaged) {}

  std::int64_t number(std::int64_t most = kLargest) {
    const auto parsed = parse_integer(text());
    const bool good = parsed && *parsed >= 0 && *parsed <= most;
    damaged_ = damaged_ || !good;
    return good ? *parsed : 0;
  }
  double amount() { return static_cast<double>(number()); }
  Duration duration() { return 1ms * std::min(number(), HistoryStore::kKeptFor / 1ms); }
  UseBaseline baseline() { return {duration(), number(1) == 1, amount(), amount()}; }
  std::string text() { return next_++->value_or(""); }

 private:
  Database::Row::const_iterator next_;
  bool& damaged_;
};

template <class State>
auto& history_of(State& state, std::int64_t resource) {
  return resource == 0 ? state.cpu : state.memory[static_cast<std::size_t>(resource - 1)];
}

constexpr std::int64_t kLastResource = std::tuple_size_v<decltype(LendingState::memory)>;

template <class Quantity>
void read_use(Cells& cells, std::optional<Quantity> Resources::* resource, Trace::Step& step) {
  for (Resources* each : {&step.capacity, &step.set_aside, &step.readings[1].requests, &step.readings[2].requests,
                          &step.readings[0].use, &step.readings[1].use, &step.readings[2].use}) {
    each->*resource = Quantity{cells.number()};
  }
}

// The latest date is the one to trust. Where it was set back, what came before moves back with it.
void straighten(std::vector<Trace::Step>& steps) {
  std::int64_t set_back = 0;
  for (std::size_t later = steps.size() - 1; later > 0; --later) {
    std::int64_t& time = steps[later - 1].unix_seconds;
    const std::int64_t next = steps[later].unix_seconds;
    if (time - set_back >= next) set_back = time - next + HistoryStore::kSamplePeriod / 1s;
    time -= set_back;
  }
  const std::int64_t oldest = steps.back().unix_seconds - HistoryStore::kKeptFor / 1s;
  std::erase_if(steps, [&](const Trace::Step& step) { return step.unix_seconds < oldest; });
}

}  // namespace

Result<HistoryStore> HistoryStore::visit(const std::string& path) {
  if (::access(path.c_str(), R_OK) != 0) return fail_errno("reading {}", printable(path));
  ASSIGN_OR_RETURN(auto database, Database::open(path));
  ASSIGN_OR_RETURN(const bool set_up, database.is_set_up(kFormatVersion));
  if (!set_up) return database.refuse("it has no samples yet");
  return HistoryStore(std::move(database));
}

Result<HistoryStore> HistoryStore::open(const std::string& path) {
  ASSIGN_OR_RETURN(auto database, Database::open(path));
  ASSIGN_OR_RETURN(const bool set_up, database.is_set_up(kFormatVersion));
  // The last minutes may be lost with the power.
  RETURN_IF_FAILED(database.commit_without_syncing());
  RETURN_IF_FAILED(database.run_script("PRAGMA wal_autocheckpoint = 128"));
  if (!set_up) RETURN_IF_FAILED(database.run_script(kHistorySchema));
  return HistoryStore(std::move(database));
}

std::optional<Error> HistoryStore::damage() {
  auto fault = database_.fault();
  return fault && fault->code == Database::kDamaged ? fault : std::nullopt;
}

Result<HistoryStore> HistoryStore::reopen(const std::string& path) {
  const auto open_checked = [&]() -> Result<HistoryStore> {
    auto store = open(path);
    if (store) RETURN_IF_FAILED(store->database_.check_pages());
    return store;
  };
  if (auto store = open_checked(); store || store.error().code != Database::kDamaged) return store;
  Database::remove(path);
  return open(path);
}

Result<> HistoryStore::append(const NodeSample& sample) {
  return database_.atomically([&]() -> Result<> {
    ASSIGN_OR_RETURN(const auto last, database_.query("SELECT max(number) FROM samples"));
    const std::int64_t number = std::min(parse_integer(last.at(0).at(0).value_or("")).value_or(0), kLargest) + 1;
    for (const auto& [resource, use] : {std::pair{"0", sample.cpu}, std::pair{"1", sample.memory}}) {
      if (!use) continue;
      RETURN_IF_FAILED(database_.execute("INSERT INTO samples VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                                         {cell(number), resource, cell(sample.unix_seconds), cell(use->capacity),
                                          cell(use->set_aside), cell(use->service_requests), cell(use->batch_requests),
                                          cell(use->system), cell(use->services), cell(use->batch)}));
    }
    return database_.execute("DELETE FROM samples WHERE number <= ?", {cell(number - kMostSamples)});
  });
}

// A page at a time, since this may run under the memory limit of the agent's container.
Result<Trace> HistoryStore::trace() {
  constexpr std::int64_t kLatestDate = 253'402'300'799;  // The end of the year 9999.
  Trace trace{
      {{"system", PodClass::system}, {"services", PodClass::service}, {"batch", PodClass::batch}}, {}, kSamplePeriod};
  bool damaged = false;
  for (std::int64_t last = 0; std::ssize(trace.steps) <= 2 * kMostSamples;) {
    ASSIGN_OR_RETURN(
        const auto rows,
        database_.query(
            "SELECT * FROM samples WHERE number IN "
            "(SELECT DISTINCT number FROM samples WHERE number > ? ORDER BY number LIMIT 500) ORDER BY number",
            {cell(last)}));
    if (rows.empty()) break;
    for (const Database::Row& row : rows) {
      if (row.size() != 10) return database_.refuse("its samples are damaged");
      Cells cells(row, damaged);
      const std::int64_t number = cells.number();
      const bool is_cpu = cells.number(1) == 0;
      const std::int64_t time = cells.number(kLatestDate);
      if (damaged) break;
      if (std::exchange(last, number) != number) trace.steps.push_back({time, {{0}, {1}, {2}}});
      if (is_cpu) read_use(cells, &Resources::cpu, trace.steps.back());
      if (!is_cpu) read_use(cells, &Resources::memory, trace.steps.back());
    }
    if (damaged) return database_.refuse("its samples are damaged");
  }
  if (trace.steps.empty()) return database_.refuse("it has no samples yet");
  straighten(trace.steps);
  return trace;
}

Result<> HistoryStore::save(const LendingState& state, Moment now) {
  return database_.atomically([&]() -> Result<> {
    RETURN_IF_FAILED(database_.run_script("DELETE FROM forecasts; DELETE FROM peaks; DELETE FROM services"));
    for (std::int64_t resource = 0; resource <= kLastResource; ++resource) {
      const UseHistory& history = history_of(state, resource);
      if (!history.seen_at) continue;
      RETURN_IF_FAILED(database_.execute(
          "INSERT INTO forecasts VALUES (?, ?, ?, ?, ?, ?, ?)",
          {cell(resource), cell(now.unix_milliseconds), cell(now.instant - *history.seen_at), cell(history.level),
           cell(history.swing), cell(history.learnt_for), cell(history.highest_system)}));
      for (const UseHistory::Peak& peak : history.peaks) {
        RETURN_IF_FAILED(database_.execute("INSERT INTO peaks VALUES (?, ?, ?)",
                                           {cell(resource), cell(now.instant - peak.at), cell(peak.use)}));
      }
    }
    for (const auto& [uid, scope, cpu, memory] : state.services) {
      RETURN_IF_FAILED(
          database_.execute("INSERT INTO services VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                            {cell(static_cast<std::int64_t>(scope)), cell(cpu.measured_for), cpu.settled ? "1" : "0",
                             cell(cpu.typical), cell(cpu.highest), cell(memory.measured_for),
                             memory.settled ? "1" : "0", cell(memory.typical), cell(memory.highest), uid}));
    }
    return {};
  });
}

Result<LendingState> HistoryStore::load(Moment now) {
  ASSIGN_OR_RETURN(
      const auto forecasts,
      database_.query("SELECT resource, saved_at, age, level, swing, learnt_for, highest_system FROM forecasts"));
  ASSIGN_OR_RETURN(const auto peaks,
                   database_.query("SELECT resource, age, use FROM peaks ORDER BY age DESC LIMIT 1000"));
  ASSIGN_OR_RETURN(
      const auto services,
      database_.query(
          "SELECT scope, cpu_measured_for, cpu_settled, cpu_typical, cpu_highest, "
          "memory_measured_for, memory_settled, memory_typical, memory_highest, uid FROM services LIMIT 10000"));

  LendingState state;
  bool damaged = false;
  Instant saved_at = now.instant;
  for (const Database::Row& row : forecasts) {
    Cells cells(row, damaged);
    UseHistory& history = history_of(state, cells.number(kLastResource));
    saved_at = now.instant - 1ms * std::clamp<std::int64_t>(now.unix_milliseconds - cells.number(), 0, kKeptFor / 1ms);
    history = {.seen_at = saved_at - cells.duration(),
               .level = cells.amount(),
               .swing = cells.amount(),
               .learnt_for = cells.duration(),
               .highest_system = cells.amount()};
  }
  for (const Database::Row& row : peaks) {
    Cells cells(row, damaged);
    UseHistory& history = history_of(state, cells.number(kLastResource));
    history.peaks.push_back({saved_at - cells.duration(), cells.amount()});
  }
  for (const Database::Row& row : services) {
    Cells cells(row, damaged);
    KnownService service{.scope = static_cast<MemoryScope>(cells.number(kLastResource - 1)),
                         .cpu = cells.baseline(),
                         .memory = cells.baseline()};
    service.uid = cells.text();
    state.services.push_back(std::move(service));
  }
  if (damaged) return database_.refuse("its forecast is damaged");
  return state;
}

}  // namespace sublet::agent
