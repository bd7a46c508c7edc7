#pragma once

#include <functional>

#include "descheduler/plan/cluster_index.h"

namespace sublet::descheduler {

using NodeTest = std::function<bool(const NodeState&)>;

// Finds each victim a node that its replacement fits, counting those that were charged there before it.
class Destinations {
 public:
  explicit Destinations(ClusterIndex& cluster_index);

  // The least full other node that fits and `suits`, as the scheduler would pick by default. Null if there is none.
  NodeState* find(const PodState& pod, const NodeTest& suits);
  // How many nodes fail each check, for people.
  std::string why_none(const PodState& pod, const NodeTest& suits);
  // Call when a pod has been charged to `node`.
  void reorder(const NodeState& node);

 private:
  // For each of a pod's terms of anti-affinity, the domains that hold a pod which it names.
  using Forbidden = std::vector<std::pair<const Domains*, std::vector<bool>>>;

  Forbidden forbidden_to(const PodState& pod);

  ClusterIndex& cluster_index_;
  std::vector<double> fullness_;  // By node.
  std::vector<std::uint32_t> order_;
};

}  // namespace sublet::descheduler
