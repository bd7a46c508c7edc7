#pragma once

#include "agent/memory_release.h"
#include "agent/workloads.h"
#include "state/executor.h"

namespace sublet::agent {

// An eviction under way.
struct Departure {
  std::string reason;
  Instant kill_at;
  bool killed = false;
};

// What `sublet run` has started or a policy names. Its key among the workloads is "NAMESPACE/NAME".
class StandaloneWorkload : public Workload {
 public:
  // `resources` is a service's reservation, or batch's limit.
  StandaloneWorkload(Pod pod, const Resources& resources, CgroupRef cgroup_ref);

  [[nodiscard]] const Pod& pod() const override { return pod_; }
  [[nodiscard]] bool is_empty() const override { return empty_; }
  void sample_memory(Instant now) override;

  [[nodiscard]] bool lies_in(const kernel::CgroupDir* group, kernel::Hierarchy hierarchy) const;
  // Notes which of our groups and limits it lies beneath.
  void situate(const std::map<Target, CgroupRef>& groups, const kernel::CgroupDir* outer_limit);
  // Those that a service's owner has set, as with systemd's CPUQuota and MemoryMax.
  void read_own_limits(const Executor& executor, Instant now);

  void begin_departure(Departure departure, Instant now);
  [[nodiscard]] const std::optional<Departure>& departure() const { return departure_; }
  // It holds no process, and its memory has gone or stopped going.
  [[nodiscard]] bool has_finished() const;
  [[nodiscard]] bool has_survived_its_kill(Instant now) const;

  // Of its processes, as far as they have been reported.
  [[nodiscard]] std::int64_t oom_kills() const { return oom_kills_; }
  void add_oom_kills(std::int64_t count) { oom_kills_ += count; }

 private:
  [[nodiscard]] bool is_named() const { return pod_.name.space == kNamedNamespace; }
  [[nodiscard]] Ending ending(Instant now) const;

  Pod pod_;
  std::optional<Departure> departure_;
  bool empty_ = false;
  std::int64_t oom_kills_ = 0;
  MemoryRelease release_;  // Since it was last signalled or emptied.
  Instant limits_read_at_;
};

// Null if there is none.
inline StandaloneWorkload* find_standalone(const Workloads& workloads, const PodName& name) {
  return workloads.with_key<StandaloneWorkload>(to_string(name));
}

}  // namespace sublet::agent
