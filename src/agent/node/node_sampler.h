#pragma once

#include "agent/node/node_pods.h"

namespace sublet::agent {

// Measures a Kubernetes node and turns it into Snapshots.
class NodeSampler {
 public:
  struct Group {
    Site site;
    GroupMeter meter;
    Usage usage;
  };

  // The kubelet's cgroups are looked for beneath `top`.
  NodeSampler(kernel::Machine machine, kernel::CgroupPaths top, std::string io_root, NodePods& pods);

  // Opens the kubelet's groups if they have been made, or made anew. True when they have.
  Result<bool> find_groups();
  // "cgroupfs" or "systemd", and "unknown" until they are found.
  [[nodiscard]] std::string_view driver() const;
  // Nothing below may be called until they are found.
  [[nodiscard]] bool has_groups() const { return kubepods_.has_value(); }
  [[nodiscard]] const kernel::Kubepods& kubepods() const { return *kubepods_; }
  // That of the Guaranteed class holds the other two.
  [[nodiscard]] const std::map<QosClass, Group>& groups() const { return groups_; }
  // Null for a target that has no cgroup.
  [[nodiscard]] const Site* site(const Target& target) const;

  // These two take the same time however many pods there are.
  void sample_groups(Instant now);
  std::vector<MemoryBound> read_bounds(Instant now);

  // Of the pods outside the BestEffort group, by sample_groups().
  [[nodiscard]] std::optional<Millicores> cpu_outside_best_effort() const;

  void sample_cpu(Instant now);
  [[nodiscard]] Instant cpu_sampled_at() const { return meter_.cpu_sampled_at(); }
  // `listed` is what the Node's object says.
  Snapshot snapshot(const Node& listed, std::optional<numa::Layout> layout, const Policy& policy, Instant now);

 private:
  [[nodiscard]] const kernel::CgroupDir& memory_of(QosClass qos_class) const;
  [[nodiscard]] std::optional<Bytes> limit_of(QosClass qos_class) const;
  std::vector<MemoryBound> bounds(const Result<kernel::MemoryUse>& of_pods, Instant now);
  void open_cpusets(const std::vector<Pod>& pods, bool of_claimants, Instant now);
  CpuLayout read_cpu_layout(const std::vector<Pod>& pods);
  void close_cpusets(const std::vector<Pod>& pods);
  void open_for_batch(const std::vector<Pod>& pods, const Policy& policy);

  MachineMeter meter_;
  kernel::CgroupPaths top_;
  NodePods& pods_;
  std::optional<kernel::Kubepods> kubepods_;
  std::map<QosClass, Group> groups_;
  Node node_;
  Bytes uncounted_;        // In the pods' group, at the last snapshot.
  Bytes estimated_;        // Of its kernel memory, then.
  Bytes listed_capacity_;  // Of memory. This and the next two are of the last snapshot too.
  Bytes unallocatable_;
  Bytes soft_threshold_;
  std::optional<CpuSet> usable_cpus_;  // By pods. Only while cpusets are followed,
  std::vector<Cpu> topology_;          // as is where those lie.
};

}  // namespace sublet::agent
