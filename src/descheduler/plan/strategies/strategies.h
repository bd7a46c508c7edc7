#pragma once

#include "descheduler/plan/strategy_context.h"

// One for each kind of Strategy::arguments.
namespace sublet::deschedule {

void run(const PodLifeTime& arguments, Turn& turn);
void run(const FailedPods& arguments, Turn& turn);
void run(const TooManyRestarts& arguments, Turn& turn);
void run(const NodeTaints& arguments, Turn& turn);
void run(const NodeAffinity& arguments, Turn& turn);
void run(const PodAntiAffinity& arguments, Turn& turn);
void run(const Duplicates& arguments, Turn& turn);
void run(const TopologySpread& arguments, Turn& turn);
void run(const LowUtilization& arguments, Turn& turn);
void run(const HighUtilization& arguments, Turn& turn);
void run(const NodeLoad& arguments, Turn& turn);

// The pods that the strategy may take and `is_guilty` picks, in the order in which pods go.
template <class Test>
std::vector<PodState*> suspects(Turn& turn, Test is_guilty) {
  std::vector<PodState*> found;
  for (PodState& pod : turn.world.pods) {
    if (turn.sees(pod.node) && is_guilty(pod) && turn.may_take(pod)) found.push_back(&pod);
  }
  std::ranges::sort(found, goes_before);
  return found;
}

}  // namespace sublet::deschedule
