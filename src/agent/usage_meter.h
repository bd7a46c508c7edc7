#pragma once

#include "agent/platform.h"
#include "agent/store_writer.h"
#include "objects/batch_usage.h"

namespace sublet::agent {

// Adds up what each namespace's batch has had of this node. CPU time comes from the cgroups' own counters, whose last
// readings are stored with the sums, so a restart counts nothing twice and misses only what ended meanwhile.
class UsageMeter {
 public:
  UsageMeter(EventLoop& loop, StateWorker& state_worker) : store_(loop, state_worker, [] { return true; }) {}

  // Blocks.
  void recall(const StateDir& state);
  // After each round.
  void follow(const Snapshot& snapshot, const Inventory& inventory);
  // Each second, since a cgroup's count goes with it.
  void tick();
  void store();

  void note_eviction(const std::string& uid);
  void note_wait(const std::string& space, Duration wait);

  // For a NodeReport: the sums since this meter was first started. Null while there are none.
  [[nodiscard]] Tree totals() const;
  // On a plain host, where no controller keeps it: each namespace's, in the shape of a list of BatchUsages.
  [[nodiscard]] Tree histories() const;

 private:
  struct Meter {
    std::string space;
    double cpu_seconds = 0;  // As last read.
    double at = 0;           // The date of that.
    double work = 0;         // CPU seconds since it started or was last evicted.
    bool is_evicted = false;
    bool is_counted_by_group = false;
    std::optional<kernel::Cgroup> cgroup;  // Empty until it is found again after a restart.
    UsageFigures rates{};                  // For each second.
  };

  struct Namespace {
    UsageFigures totals{};
    UnixSeconds active_at = 0;
    UsageHistory history;
  };

  Meter& meter_of(const std::string& key, const std::string& space, const kernel::Cgroup& cgroup);
  void read(Meter& meter);
  void add(const std::string& space, const UsageFigures& figures);
  void forget_the_idle(UnixSeconds date);

  StoreWriter store_;
  std::map<std::string, Meter> meters_;  // By UID.
  std::map<std::string, Namespace> namespaces_;
  UnixSeconds since_ = 0;
  double followed_at_ = 0;
  double cores_ = 0;
  bool keeps_history_ = false;
  std::optional<Instant> changed_at_;  // First, since it was stored.
};

}  // namespace sublet::agent
