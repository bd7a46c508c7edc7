#pragma once

#include <algorithm>
#include <ranges>

#include "descheduler/plan/strategies/strategy.h"

// What the strategies that go by utilisation share.
namespace sublet::descheduler {

using Percentages = std::map<std::string, double>;
using Weights = std::map<std::string, std::int64_t>;  // 1 where absent.
// One figure for each resource that a strategy tracks.
using Figures = std::vector<Units>;

struct Thresholds {
  Percentages low;
  Percentages high;
  bool from_mean = false;
};

// Faults a field that has no entries.
Field required_thresholds(const Field& field);
Percentages read_percentages(const Field& field);
// Faults what is inconsistent between the two.
Thresholds read_thresholds(const Field& low, const Field& high, bool from_mean);
// `evictableNamespaces`, of which only `exclude` may be given.
void read_excluded_namespaces(Arguments& arguments);

struct NodeUsage {
  Figures used;
  Figures capacity;

  // Nothing for a resource that the node lacks.
  [[nodiscard]] std::optional<double> percent(std::size_t at, Units more = {}) const;
  void add(const Figures& figures, std::int64_t times);
};

// The nodes' usage beside a strategy's thresholds, and what those that are to take pods can take in all.
class Utilization {
 public:
  // Tracks the resources of the thresholds, and those of `also`. Each of `nodes` starts with its requests.
  Utilization(ClusterIndex& cluster_index, const std::vector<NodeState*>& nodes, const Thresholds& thresholds,
              const std::vector<std::string_view>& also);

  NodeUsage& of(const NodeState& node) { return usages_[node.index]; }
  [[nodiscard]] Figures requests_of(const PodState& pod) const;
  // Puts measured use in the place of CPU and memory.
  void measure(Figures& figures, const cluster::Use& use) const;
  // For thresholds that are offsets from the mean, fixes them. Call it once, before what follows.
  void centre_on_mean();

  [[nodiscard]] bool is_low(const NodeState& node) const;
  [[nodiscard]] bool is_high(const NodeState& node) const;
  // What the node can take before it reaches its upper thresholds, or its capacity where there is none.
  [[nodiscard]] Figures room_of(const NodeState& node) const;
  // How far up to its upper threshold the fullest listed resource is.
  [[nodiscard]] double peak(const NodeUsage& usage, const Figures& more = {}) const;
  // The weighted sum of the listed resources' percentages.
  [[nodiscard]] double score(const NodeUsage& usage, const Weights& weights) const;
  // By score times `direction`, and then by name.
  void sort(std::vector<NodeState*>& nodes, double direction, const Weights& weights = {}) const;
  [[nodiscard]] bool lists_any_of(const Figures& figures) const;
  // "cpu 80% (over 50%)", of the resources that are.
  [[nodiscard]] std::string describe_high(const NodeState& node) const;
  [[nodiscard]] std::string describe_low(const NodeState& node) const;

  void add_receiver(const NodeState& node);
  [[nodiscard]] std::int64_t receivers() const { return std::ssize(receivers_); }
  [[nodiscard]] bool receives(const NodeState& node) const { return is_receiver_[node.index]; }
  bool tolerates_a_receiver(const PodState& pod);
  void take_room(const Figures& figures) { std::ranges::transform(room_, figures, room_.begin(), std::minus()); }
  [[nodiscard]] bool has_room() const { return std::ranges::min(room_) > Units{}; }

 private:
  struct Resource {
    std::string_view name;
    std::optional<std::size_t> number;  // In the cluster index, if some node has it.
    double low = 100;
    double high = 100;
  };

  bool any_listed(const auto& test) const { return std::ranges::any_of(std::views::iota(0UZ, listed_), test); }

  ClusterIndex& cluster_index_;
  std::vector<Resource> resources_;
  std::size_t listed_;  // The first so many resources have thresholds.
  bool from_mean_;
  std::vector<NodeUsage> usages_;  // By node. Empty for one that is left out.
  std::vector<bool> is_receiver_;
  std::vector<std::size_t> receivers_;
  std::unordered_map<const cluster::Placement*, bool> tolerant_;
  Figures room_;
};

}  // namespace sublet::descheduler
