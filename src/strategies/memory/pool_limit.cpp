#include "strategies/strategy.h"

namespace sublet::strategies {

// The hard limit that --memory-capacity asks for. It comes from a flag, so it needs no policy.
struct PoolLimit {
  static Plan propose(const Round& round) {
    const Node& node = round.snapshot.node;
    if (!node.pool || !node.pool->memory_limit) return {};
    const Bytes limit = *node.pool->memory_limit;
    const Target pool = Target::root_group();

    Plan plan;
    plan.writes.push_back({pool, Knob::memory_limit, limit, fmt::format("--memory-capacity is {}", limit)});
    if (node.kernel.swap_limit) {
      plan.writes.push_back({pool, Knob::swap_limit, NoSwap{limit}, "--memory-capacity allows no swap"});
    } else {
      plan.skips.push_back(
          {pool, Knob::swap_limit, "this kernel does not account swap, so the pool may use any there is"});
    }
    return plan;
  }
};

template StrategyHooks hooks_of<PoolLimit>();

}  // namespace sublet::strategies
