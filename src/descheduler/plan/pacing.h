#pragma once

#include <unordered_map>

#include "descheduler/plan/cluster_index.h"
#include "descheduler/plan/plan.h"

namespace sublet::descheduler {

// Drops what has expired, and what the cluster has since made pointless.
Memory refreshed(Memory memory, const ClusterIndex& cluster_index);

// Its owner's pods on its node when the cycle began, with itself.
std::int64_t siblings_on_node(const PodState& pod);

// Why moving this pod again is pointless, if it is: its owner's pods have kept coming back to its node.
std::optional<std::string> futility(const Memory& memory, const PodState& pod, const Strategy& strategy);

// Counts the pods that leave: this cycle's victims, and earlier ones that are still going or not yet replaced.
class Departures {
 public:
  Departures(const ClusterIndex& cluster_index, const Memory& memory);

  [[nodiscard]] std::optional<std::string> objection(const PodState& pod, const Pace& pace) const;
  void add(const PodState& victim);

 private:
  struct Counts {
    std::int64_t leaving = 0;
    std::int64_t ready_victims = 0;
  };

  void add_leaving(const PodState& pod);
  [[nodiscard]] std::optional<std::string> owner_objection(const PodState& pod, const Pace& pace) const;

  const Memory& memory_;
  std::int64_t leaving_ = 0;
  std::unordered_map<std::string_view, std::int64_t> by_node_;
  std::unordered_map<std::string_view, std::int64_t> by_namespace_;
  std::unordered_map<const OwnerState*, Counts> by_owner_;
};

}  // namespace sublet::descheduler
