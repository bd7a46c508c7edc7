#pragma once

#include "descheduler/plan/strategy_context.h"

// One for each kind of Strategy::arguments.
namespace sublet::descheduler {

void run(const PodLifeTime& arguments, StrategyContext& context);
void run(const FailedPods& arguments, StrategyContext& context);
void run(const TooManyRestarts& arguments, StrategyContext& context);
void run(const NodeTaints& arguments, StrategyContext& context);
void run(const NodeAffinity& arguments, StrategyContext& context);
void run(const PodAntiAffinity& arguments, StrategyContext& context);
void run(const Duplicates& arguments, StrategyContext& context);
void run(const TopologySpread& arguments, StrategyContext& context);
void run(const LowUtilization& arguments, StrategyContext& context);
void run(const HighUtilization& arguments, StrategyContext& context);
void run(const NodeLoad& arguments, StrategyContext& context);

// The pods that the strategy may take and `is_guilty` picks, in the order in which pods go.
template <class Test>
std::vector<PodState*> suspects(StrategyContext& context, Test is_guilty) {
  std::vector<PodState*> found;
  for (PodState& pod : context.cluster_index.pods) {
    if (context.sees(pod.node) && is_guilty(pod) && context.may_take(pod)) found.push_back(&pod);
  }
  std::ranges::sort(found, goes_before);
  return found;
}

}  // namespace sublet::descheduler
