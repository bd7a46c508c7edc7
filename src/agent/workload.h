#pragma once

#include <map>

#include "agent/meters.h"
#include "model/settings/policy.h"
#include "state/desired.h"

namespace sublet::agent {

// A pod or a standalone workload, and what is measured in its cgroups. Each platform adds how one starts and ends.
class Workload {
 public:
  Workload() = default;
  Workload(const Workload&) = delete;
  Workload& operator=(const Workload&) = delete;
  virtual ~Workload() = default;

  // As its platform lists it.
  [[nodiscard]] virtual const Pod& pod() const = 0;
  // As strategies see it.
  [[nodiscard]] virtual Pod describe(const Policy& policy, Instant now) const;
  // Its platform does not list it, and it is followed only while it has processes.
  [[nodiscard]] virtual bool is_unlisted() const { return false; }
  // It is listed, and is known to hold no process.
  [[nodiscard]] virtual bool is_empty() const { return false; }
  [[nodiscard]] bool is_populated() const { return cgroup_ref_ && cgroup_ref_->cgroup.membership()->is_populated(); }
  // Of the pod, or with a name of one of its containers. Null until it is found.
  [[nodiscard]] const CgroupRef* cgroup_ref(const std::string& container = "") const;

  // What the plan wants to know of its containers, if anything. True if that is new.
  bool follow(std::optional<Probe> probe);
  // Rates are over the time since the last call.
  void sample_rates(Instant now, bool with_disks);
  virtual void sample_memory(Instant now) = 0;
  // How much more a Guaranteed service has waited for a CPU since the last call than in its last sample.
  BasisPoints rise_in_wait(Instant now);

 protected:
  struct FoundContainer {
    std::string id;
    CgroupRef cgroup_ref;
    GroupMeter meter;
    Usage usage;
  };

  // Before its disk I/O is read.
  virtual void open_io() {}
  void measure_in(std::optional<CgroupRef> cgroup_ref, Instant now);
  void sample(FoundContainer& container, Instant now) const;
  Result<kernel::MemoryUse> read_memory(Instant now);
  [[nodiscard]] bool needs_containers() const {
    return pod().may_be_batch() || waits_under_limit_ || confines_containers_ || probe_;
  }

  std::optional<CgroupRef> cgroup_ref_;
  std::map<std::string, FoundContainer> containers_;  // By name.
  Usage usage_;
  bool confines_containers_ = false;

 private:
  void sample_cpu(Instant now);

  GroupMeter meter_;
  std::optional<std::pair<Instant, Duration>> wait_read_;
  bool waits_under_limit_ = false;
  std::size_t containers_summed_ = 0;
  std::optional<Probe> probe_;
};

}  // namespace sublet::agent
