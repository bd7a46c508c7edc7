#pragma once

#include <algorithm>

#include "descheduler/plan/destinations.h"
#include "descheduler/plan/filter.h"
#include "descheduler/plan/pacing.h"

namespace sublet::descheduler {

// What all strategies of a cycle share.
struct Cycle {
  explicit Cycle(const CycleInput& given);

  const CycleInput& input;
  ClusterIndex cluster_index;
  CyclePlan plan;
  Budgets budgets;
  Destinations destinations;
  Departures departures;
  const PodState* explained;
  std::vector<const PodState*> arrivals;  // The victims whose replacements have been charged to a node.
  std::int64_t evictions = 0;
  std::unordered_map<std::string_view, std::int64_t> evictions_by_node;
  std::unordered_map<std::string_view, std::int64_t> evictions_by_namespace;
  std::unordered_map<const cluster::Pod*, Kept> kept;

  // Counts a pod against the limits, and takes it off its node.
  void remove(PodState& pod, NodeState* destination);
  void add_finding(const Profile& profile, std::string_view plugin, std::string reason);
};

// A profile, as it stands in one cycle.
struct ActiveProfile {
  const Profile& profile;
  Filter filter;
  std::vector<NodeState*> nodes;
  std::vector<bool> sees;          // By node.
  std::vector<bool> destinations;  // Those that the evictor's own nodeSelector admits.
};

// Where a strategy would have its victim go.
struct Aim {
  NodeTest suits;           // Only nodes that the strategy sees are asked about.
  bool is_binding = false;  // Without such a node the pod stays, even with nodeFit off.
};

// One strategy's view of the cycle, and its only way to evict.
class StrategyContext {
 public:
  StrategyContext(Cycle& cycle, const ActiveProfile& profile, const Strategy& strategy);

  ClusterIndex& cluster_index;
  const std::vector<NodeState*>& nodes;
  const UnixSeconds now;

  [[nodiscard]] bool sees(const NodeState* node) const { return node != nullptr && profile_.sees[node->index]; }
  // It is on one of our nodes, within the strategy's selectors, and passes the protections.
  [[nodiscard]] bool may_take(const PodState& pod) const;
  // Those of the node's pods that stay and may be taken, in the order in which they go.
  [[nodiscard]] std::vector<PodState*> candidates(const NodeState& node) const;
  // The pods of all its nodes that `is_due` picks and that may be taken, in the same order.
  [[nodiscard]] std::vector<PodState*> candidates_if(const auto& is_due) const {
    std::vector<PodState*> found;
    for (PodState& pod : cluster_index.pods) {
      if (sees(pod.node) && is_due(pod) && may_take(pod)) found.push_back(&pod);
    }
    std::ranges::sort(found, goes_before);
    return found;
  }

  [[nodiscard]] const std::vector<const PodState*>& arrivals() const { return cycle_.arrivals; }

  // False when some check keeps the pod. `reason` is called only if none does.
  bool evict(PodState& pod, const std::function<std::string()>& reason, const Aim& aim = {});

  // Says why the strategy passes a pod over, in case that is the one to explain. Always false.
  template <class... Args>
  bool spare(const PodState& pod, fmt::format_string<Args...> why, Args&&... args) {
    if (&pod == cycle_.explained) add_finding(fmt::format(why, std::forward<Args>(args)...));
    return false;
  }
  // The same for all the pods of a node, or with none, for every pod.
  template <class... Args>
  void spare_all(const NodeState* node, fmt::format_string<Args...> why, Args&&... args) {
    const PodState* pod = cycle_.explained;
    if (pod != nullptr && (node == nullptr || pod->node == node)) spare(*pod, why, std::forward<Args>(args)...);
  }
  // Something that the user should hear of.
  void note(std::string_view text);
  // In how many cycles in a row this has been called with `key`, with this one. Set it to 0 to start afresh.
  std::int64_t& count_in_a_row(std::string_view key);

  // Adds what the strategy had no occasion to say about the pod to explain.
  void finish();

 private:
  void add_finding(std::string reason);
  [[nodiscard]] std::optional<std::string> objection(Check check, const PodState& pod, const Aim& aim,
                                                     NodeState*& destination) const;
  [[nodiscard]] std::optional<std::string> seek_destination(const PodState& pod, const Aim& aim,
                                                            NodeState*& destination) const;

  Cycle& cycle_;
  const ActiveProfile& profile_;
  const Strategy& strategy_;
  bool has_met_cycle_limit_ = false;
  bool has_found_ = false;
  bool has_chosen_explained_ = false;
};

}  // namespace sublet::descheduler
