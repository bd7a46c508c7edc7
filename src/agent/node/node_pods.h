#pragma once

#include "agent/node/node_pod.h"

namespace sublet::agent {

// The node's pods, from when the API server names them until it has dropped them and their cgroups are empty.
class NodePods {
 public:
  void update(formats::PodObject object, std::string fault);
  void remove(const std::string& uid);

  // Samples each pod's memory, and gives them as strategies see them. find() answers for the names given last.
  std::vector<Pod> describe(const Policy& policy, Instant now);
  [[nodiscard]] NodePod* find(const PodName& name) const;
  [[nodiscard]] std::optional<PodName> name_of(const std::string& uid) const;
  NodePod* find_by_uid(const std::string& uid);

  [[nodiscard]] std::set<std::string> cgroup_uids() const;
  // Both are as NodePod's.
  bool locate(const kernel::Kubepods& kubepods, Instant now);
  // True if that changes what is known of any.
  bool follow(const std::vector<Probe>& probes);
  // `io_top` is null while the disks are quiet.
  void sample_rates(Instant now, const kernel::CgroupPaths* io_top);
  // The greatest of any. Guaranteed pods have no group of their own to be watched in, as Burstable ones have.
  BasisPoints rise_in_guaranteed_wait(Instant now);

  [[nodiscard]] const std::map<std::string, NodePod>& by_uid() const { return pods_; }

 private:
  std::map<std::string, NodePod> pods_;
  std::map<PodName, NodePod*> by_name_;
};

}  // namespace sublet::agent
