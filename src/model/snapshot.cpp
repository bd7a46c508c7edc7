#include "model/snapshot.h"

namespace sublet {

std::string_view describe(MemoryScope scope) {
  switch (scope) {
    case MemoryScope::machine: return "the machine";
    case MemoryScope::enclosure: return "the enclosing cgroup";
    case MemoryScope::pool: return "the pool";
  }
  return {};
}

std::vector<const Pod*> Snapshot::batch_pods(MemoryScope scope) const {
  std::vector<const Pod*> batch;
  for (const Pod& pod : pods) {
    if (pod.is_batch() && pod.lies_under(scope)) batch.push_back(&pod);
  }
  return batch;
}

}  // namespace sublet
