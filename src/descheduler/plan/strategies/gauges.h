#pragma once

#include "descheduler/plan/strategy_context.h"

// What the strategies that go by utilisation share.
namespace sublet::descheduler {

// One figure for each resource that a strategy tracks.
using Figures = std::vector<Units>;

struct Gauge {
  NodeState* node = nullptr;
  Figures used;
  Figures capacity;

  // Nothing for a resource that the node lacks.
  [[nodiscard]] std::optional<double> percent(std::size_t at, Units more = {}) const;
  void add(const Figures& figures, std::int64_t times);
};

// The tracked resources, and the thresholds of those that the policy lists.
class Scale {
 public:
  // Tracks the resources of the thresholds, and those of `also`.
  Scale(const ClusterIndex& cluster_index, const Thresholds& thresholds, std::initializer_list<std::string_view> also);

  [[nodiscard]] Gauge by_requests(NodeState& node) const;
  [[nodiscard]] Figures requests_of(const PodState& pod) const;
  // Puts measured use in the place of CPU and memory.
  void measure(Figures& figures, const cluster::Use& use) const;
  // For thresholds that are offsets from the mean, fixes them. Call it once, before what follows.
  void centre_on(const std::vector<Gauge>& gauges);

  [[nodiscard]] bool is_low(const Gauge& gauge) const;
  [[nodiscard]] bool is_high(const Gauge& gauge) const;
  // What the node can take before it reaches its upper thresholds, or its capacity where there is none.
  [[nodiscard]] Figures room_of(const Gauge& gauge) const;
  // How far up to its upper threshold the fullest listed resource is.
  [[nodiscard]] double peak(const Gauge& gauge, const Figures& more = {}) const;
  // The weighted sum of the listed resources' percentages.
  [[nodiscard]] double score(const Gauge& gauge, const std::map<std::string, std::int64_t>& weights = {}) const;
  [[nodiscard]] bool lists_any_of(const Figures& figures) const;
  // "cpu 80% (over 50%)", of the resources that are.
  [[nodiscard]] std::string describe_high(const Gauge& gauge) const;
  [[nodiscard]] std::string describe_low(const Gauge& gauge) const;

 private:
  struct Resource {
    std::string_view name;
    std::optional<std::size_t> number;  // In the world, if some node has it.
    bool is_listed = false;
    double low = 100;
    double high = 100;
  };

  std::vector<Resource> resources_;
  bool from_mean_;
};

// What a set of destinations can take in all.
class Room {
 public:
  void add(const Figures& figures, std::int64_t times);
  [[nodiscard]] bool is_spent() const;

 private:
  Figures left_;
};

bool has_shortfall(const Figures& room);

}  // namespace sublet::descheduler
