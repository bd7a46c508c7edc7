#pragma once

#include "model/eviction.h"
#include "model/snapshot.h"

namespace sublet::reclaim {

struct Growth {
  Bytes per_second;  // Over the last few seconds.
  Bytes to_come;     // A guess: as much again as it has lately risen, unless it has slowed.
};

// Where memory is heading, and what each batch pod has to lose.
class Outlook {
 public:
  // Adds the snapshot to the trends in `state`, which must outlive this.
  Outlook(const Snapshot& snapshot, EvictionState& state);

  [[nodiscard]] Growth growth_of(const Pod& pod) const;
  [[nodiscard]] Growth growth_beside_batch(const MemoryBound& bound) const;
  // In CPU time.
  [[nodiscard]] Duration work_of(const Pod& pod) const;

 private:
  const Snapshot& snapshot_;
  const EvictionState& state_;
};

}  // namespace sublet::reclaim
