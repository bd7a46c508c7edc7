#pragma once

#include "agent/memory_release.h"
#include "agent/workloads.h"
#include "cluster/exclusive_cpus.h"
#include "kernel/cgroup/kubepods.h"
#include "objects/pod_reader.h"

namespace sublet::agent {

// A Kubernetes pod, from when the API server names it until it has dropped it and its cgroup is empty. Its key among
// the workloads is its UID.
class ClusterPod : public Workload {
 public:
  // `top` is the same place in each hierarchy, above the kubelet's cgroups. It must outlive this.
  explicit ClusterPod(const kernel::CgroupPaths& top) : top_(top) {}

  void update(PodObject object, std::string fault);
  // Adds to a newer status the kills by the kernel that the runtime has missed.
  void complete_oom_kills(PodFailures& newer);
  // Until its next update.
  void ignore_mirror_annotation();
  // Its object has gone or finished. Its processes can outlive that.
  void orphan();
  // Only the runtime has told of it so far.
  [[nodiscard]] bool is_sketch() const { return object_.pod.claim && !object_.pod.claim->is_whole; }
  // The runtime has made this container. The pod's status will say so later.
  void announce(const RunningContainer& container);
  // The runtime is about to give a container this limit, of which the pod's object may not tell yet.
  void expect_cpu_limit(const std::string& container, Millicores limit, Instant now);

  [[nodiscard]] const PodObject& object() const { return object_; }
  [[nodiscard]] const Pod& pod() const override { return object_.pod; }
  [[nodiscard]] Pod describe(const Policy& policy, Instant now) const override;
  [[nodiscard]] bool is_unlisted() const override { return orphan_ || is_sketch(); }
  void sample_memory(Instant now) override;

  // Looks for the cgroups that are still missing. True if it found one.
  bool locate(const kernel::Kubepods& kubepods, Instant now);
  // What is wrong with it, for the report.
  void add_problems(std::vector<Skip>& problems, Instant now) const;
  // The faults of its annotations, the first time that they are asked for.
  std::vector<std::string> take_new_faults();

  // Opens the folders in which a batch pod's disk I/O and processes are limited. Cgroup v1 limits disk I/O only in
  // those of containers.
  void open_for_batch(bool of_containers);
  // Opens the cpuset folders that suppression writes to.
  void open_cpusets(const kernel::Kubepods& kubepods, bool of_containers, Instant now);
  void close_cpusets();
  // `all` is what pods may use.
  void read_exclusive_cpus(const CpuSet& all);
  [[nodiscard]] const CpuSet& exclusive_cpus() const { return exclusive_.cpus(); }

  // An answer is forgotten at `until`.
  void note_request(EvictionRequest request, Instant until = Instant::max());
  // Gives how many errors the API server has now answered with.
  int note_error() { return ++errors_; }
  void note_kill(Instant now) { kill_.emplace(now); }
  [[nodiscard]] bool was_killed() const { return kill_.has_value(); }

 private:
  struct Resize {
    Millicores limit;
    Instant until;
  };

  void open_io() override { cgroup_ref_->cgroup.open_in(kernel::Hierarchy::blkio, top_); }
  [[nodiscard]] bool misses_a_cgroup() const;
  [[nodiscard]] std::int64_t read_oom_kills() const;
  void forget_cgroups();
  void take_announced();
  void note_deletion();

  const kernel::CgroupPaths& top_;
  PodObject object_;
  std::string fault_;
  bool orphan_ = false;
  bool is_being_made_ = false;
  std::vector<RunningContainer> announced_;
  std::map<std::string, Resize> resizes_;  // By container.
  std::optional<Instant> missing_since_;   // While the kubelet says that it runs.
  std::vector<std::string> reported_faults_;
  ExclusiveCpus exclusive_;
  std::int64_t oom_kills_ = 0;  // Its cgroup's count, when a container was last killed.

  EvictionRequest request_ = EvictionRequest::none;
  Instant request_until_;
  std::optional<Instant> due_at_;  // When its grace period ends.
  int errors_ = 0;
  std::optional<MemoryRelease> kill_;
};

}  // namespace sublet::agent
