#pragma once

#include "model/settings/eviction.h"
#include "model/snapshot.h"

namespace sublet::strategies {

struct Growth {
  Bytes latest;   // Its part of the last few percent by which use has risen, however long that took.
  Bytes to_come;  // A guess: as much again as it has risen of late, unless it has stopped.
};

// Where memory is heading, and what each batch pod has to lose.
class Outlook {
 public:
  // Adds the snapshot to the trends in `state`, which must outlive this.
  Outlook(const Snapshot& snapshot, EvictionState& state);

  [[nodiscard]] Growth growth_of(const Pod& pod, MemoryScope scope) const;
  [[nodiscard]] Growth growth_beside_batch(MemoryScope scope) const;
  // In CPU time.
  [[nodiscard]] Duration work_of(const Pod& pod) const;

 private:
  [[nodiscard]] const Trend* trend_of(const Pod& pod, MemoryScope scope) const;

  const std::map<MemoryScope, Trends>& trends_;
};

}  // namespace sublet::strategies
