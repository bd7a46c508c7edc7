#pragma once

#include "agent/executor.h"
#include "agent/meters.h"
#include "agent/node/exclusive_cpus.h"
#include "formats/kubernetes_reader.h"
#include "kernel/kubepods.h"
#include "model/policy.h"

namespace sublet::agent {

// A Kubernetes pod, the cgroups that it has so far, and how its eviction stands.
class NodePod {
 public:
  void update(formats::PodObject object, std::string fault);
  // Its object has gone or finished. Its processes can outlive that.
  void orphan();
  [[nodiscard]] bool is_orphan() const { return orphan_; }
  // Only the runtime has told of it so far.
  [[nodiscard]] bool is_sketch() const { return object_.pod.claim && !object_.pod.claim->is_whole; }
  // The runtime has made this container. The pod's status will say so later.
  void announce(const formats::RunningContainer& container);
  // The runtime is about to give a container this limit, of which the pod's object may not tell yet.
  void expect_cpu_limit(const std::string& container, Millicores limit, Instant now);
  [[nodiscard]] bool is_populated() const { return site_ && site_->cgroup.membership()->is_populated(); }

  [[nodiscard]] const formats::PodObject& object() const { return object_; }
  // As strategies see it.
  [[nodiscard]] Pod describe(const Policy& policy, Instant now) const;
  // Of the pod, or with a name of one of its containers. Null until it is found.
  [[nodiscard]] const Site* site(const std::string& container = "") const;

  // Looks for the cgroups that are still missing. True if it found one.
  bool locate(const kernel::Kubepods& kubepods, Instant now);
  [[nodiscard]] bool misses_a_cgroup() const;
  // What is wrong with it, for the report.
  void add_skips(std::vector<Skip>& skips, Instant now) const;

  // What the plan wants to know of its containers, if anything. True if that is new.
  bool follow(std::optional<Probe> probe);
  // The faults of its annotations, the first time that they are asked for.
  std::vector<std::string> take_new_faults();

  // Opens the folders in which a batch pod's disk I/O and processes are limited.
  void open_for_batch(const kernel::CgroupPaths& top);
  // Cgroup v1 limits disk I/O only there.
  void open_io_of_containers(const kernel::CgroupPaths& top);
  // Opens the cpuset folders that suppression writes to. `top` is the same place in each hierarchy.
  void open_cpusets(const kernel::Kubepods& kubepods, const kernel::CgroupPaths& top, bool of_containers, Instant now);
  void close_cpusets();
  // `all` is what pods may use.
  CpuSet read_exclusive_cpus(const kernel::CgroupPaths& top, const CpuSet& all);

  void sample_cpu(Instant now);
  // How much more a Guaranteed service has waited for a CPU since the last call than in its last sample.
  BasisPoints rise_in_wait(Instant now);
  // Of the sample just taken. Without `top`, the disks are quiet.
  void sample_disks(const kernel::CgroupPaths* top, Instant now);
  void sample_memory(Instant now);

  // An answer is forgotten at `until`.
  void note_request(EvictionRequest request, Instant until = Instant::max());
  // Gives how many errors the API server has now answered with.
  int note_error() { return ++errors_; }
  void note_kill(Instant now);

 private:
  struct FoundContainer {
    std::string id;
    Site site;
    GroupMeter meter;
    Usage usage;
  };

  struct Kill {
    Instant progress_at;  // When it was killed, or last seen to shrink.
    Bytes least;
  };

  struct Resize {
    Millicores limit;
    Instant until;
  };

  void forget_cgroups();
  void take_announced();
  void note_deletion();
  void sample(FoundContainer& container, Instant now) const;
  void sample_memory_of_containers();
  [[nodiscard]] bool needs_containers() const {
    return object_.pod.may_be_batch() || waits_under_limit_ || confines_containers_ || probe_;
  }

  formats::PodObject object_;
  std::string fault_;
  bool orphan_ = false;
  std::vector<formats::RunningContainer> announced_;
  std::map<std::string, Resize> resizes_;  // By container.

  std::optional<Site> site_;
  std::map<std::string, FoundContainer> containers_;  // By name.
  std::optional<Instant> missing_since_;              // While the kubelet says that it runs.

  GroupMeter meter_;
  Usage usage_;
  Instant sampled_at_;
  std::optional<std::pair<Instant, Duration>> wait_read_;
  bool waits_under_limit_ = false;
  std::size_t containers_summed_ = 0;
  bool confines_containers_ = false;
  std::optional<Probe> probe_;
  std::vector<std::string> reported_faults_;
  ExclusiveCpus exclusive_;

  EvictionRequest request_ = EvictionRequest::none;
  Instant request_until_;
  std::optional<Instant> due_at_;  // When its grace period ends.
  int errors_ = 0;
  std::optional<Kill> kill_;
};

}  // namespace sublet::agent
