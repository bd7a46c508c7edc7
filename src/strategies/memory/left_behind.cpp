#include "strategies/reclaim.h"

namespace sublet::strategies {

Plan plan_left_behind(const Snapshot& snapshot, const Policy&, StrategyState&) {
  constexpr BasisPoints kWorthTelling = 1_pct;  // Of capacity.
  if (snapshot.node.memory.empty()) return {};
  if (snapshot.node.left_behind <= share_of(snapshot.node.memory.back().capacity, kWorthTelling)) return {};
  return {.skips = {{.target = Target::best_effort_group(),
                     .reason = "batch that has ended left memory in tmpfs files or SysV segments, which sublet never "
                               "deletes; look with `df -t tmpfs` and `ipcs -m`"}}};
}

}  // namespace sublet::strategies
