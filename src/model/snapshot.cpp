#include "model/snapshot.h"

#include <algorithm>

namespace sublet {

std::string_view describe(MemoryScope scope) {
  switch (scope) {
    case MemoryScope::machine: return "the machine";
    case MemoryScope::enclosure: return "the enclosing cgroup";
    case MemoryScope::pool: return "the pool";
    case MemoryScope::kubepods: return "the pods' cgroup";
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

bool Snapshot::has_borrowers() const {
  return node.kubelet && node.kubelet->offered != Resources{} && std::ranges::any_of(pods, &Pod::borrows);
}

Resources Snapshot::borrowed() const {
  Resources sum{Millicores{}, Bytes{}};
  for (const Pod& pod : pods) {
    if (pod.deleting) continue;
    *sum.cpu += pod.lent.requests.cpu.value_or(Millicores{});
    *sum.memory += pod.lent.requests.memory.value_or(Bytes{});
  }
  return sum;
}

}  // namespace sublet
