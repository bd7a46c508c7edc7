#pragma once

#include <map>

#include "agent/executor.h"
#include "agent/meters.h"

namespace sublet::agent {

// An eviction under way.
struct Departure {
  std::string reason;
  Instant kill_at;
  bool killed = false;
};

// A standalone pod, and the cgroup that it is measured in.
class Workload {
 public:
  // `resources` is a service's reservation, or batch's limit.
  Workload(Pod pod, const Resources& resources, Site site);

  [[nodiscard]] const Pod& pod() const { return pod_; }
  [[nodiscard]] const Site& site() const { return site_; }
  [[nodiscard]] const std::optional<Departure>& departure() const { return departure_; }
  // It holds no process, and its memory has gone or stopped going.
  [[nodiscard]] bool has_finished() const;
  [[nodiscard]] bool has_survived_its_kill(Instant now) const;
  [[nodiscard]] bool is_empty() const { return empty_; }

  // Rates are over the time since the last call.
  void sample_rates(Instant now, bool with_disks);
  void sample_memory(Instant now);

  void begin_departure(Departure departure, Instant now);

  // Of its processes, as far as they have been reported.
  [[nodiscard]] std::int64_t oom_kills() const { return oom_kills_; }
  void add_oom_kills(std::int64_t count) { oom_kills_ += count; }

 private:
  [[nodiscard]] bool is_named() const { return pod_.name.space == kNamedNamespace; }
  [[nodiscard]] Ending ending(Instant now) const;

  Pod pod_;
  Site site_;
  GroupMeter meter_;
  std::optional<Departure> departure_;
  bool empty_ = false;
  std::int64_t oom_kills_ = 0;
  Instant progress_at_;  // When it was last killed, emptied or seen to shrink.
};

using Workloads = std::map<PodName, Workload>;

}  // namespace sublet::agent
