#include "strategies/strategy.h"

namespace sublet::strategies {

// Reports the memory that batch has left behind, which no step can take back.
struct LeftBehind {
  static Plan propose(const Round& round) {
    const Snapshot& snapshot = round.snapshot;
    constexpr BasisPoints kWorthTelling = 1_pct;  // Of capacity.
    if (snapshot.node.memory.empty()) return {};
    if (snapshot.node.left_behind <= share_of(snapshot.node.memory.back().capacity, kWorthTelling)) return {};
    return {.skips = {{.target = Target::best_effort_group(),
                       .reason = "batch that has ended left memory in tmpfs files or SysV segments, which sublet never "
                                 "deletes; look with `df -t tmpfs` and `ipcs -m`"}}};
  }
};

template StrategyHooks hooks_of<LeftBehind>();

}  // namespace sublet::strategies
