#pragma once

#include "descheduler/plan/arguments.h"

namespace sublet::descheduler {

// See strategy.h.
template <class Definition>
void read_strategy(Arguments arguments);

struct StrategyKind {
  std::string_view name;
  std::string_view point;
  void (*read)(Arguments arguments);
};

// The Kubernetes descheduler's ten, and Koordinator's LowNodeLoad.
inline constexpr StrategyKind kStrategyKinds[] = {
    {"PodLifeTime", kDeschedule, read_strategy<struct PodLifeTime>},
    {"RemoveFailedPods", kDeschedule, read_strategy<struct FailedPods>},
    {"RemovePodsHavingTooManyRestarts", kDeschedule, read_strategy<struct TooManyRestarts>},
    {"RemovePodsViolatingNodeTaints", kDeschedule, read_strategy<struct NodeTaints>},
    {"RemovePodsViolatingNodeAffinity", kDeschedule, read_strategy<struct NodeAffinity>},
    {"RemovePodsViolatingInterPodAntiAffinity", kDeschedule, read_strategy<struct PodAntiAffinity>},
    {"RemoveDuplicates", kBalance, read_strategy<struct Duplicates>},
    {"RemovePodsViolatingTopologySpreadConstraint", kBalance, read_strategy<struct TopologySpread>},
    {"LowNodeUtilization", kBalance, read_strategy<struct LowUtilization>},
    {"HighNodeUtilization", kBalance, read_strategy<struct HighUtilization>},
    {"LowNodeLoad", kBalance, read_strategy<struct NodeLoad>},
};

}  // namespace sublet::descheduler
