#include "model/snapshot.h"

#include <algorithm>

namespace sublet {
namespace {

Resources sum_of(const std::vector<Pod>& pods, auto requests) {
  Resources sum{Millicores{}, Bytes{}};
  for (const Pod& pod : pods) {
    if (pod.deleting) continue;
    *sum.cpu += requests(pod).cpu.value_or(Millicores{});
    *sum.memory += requests(pod).memory.value_or(Bytes{});
  }
  return sum;
}

}  // namespace

std::string_view describe(MemoryScope scope) {
  switch (scope) {
    case MemoryScope::machine: return "the machine";
    case MemoryScope::outer_limit: return "the enclosing cgroup";
    case MemoryScope::pool: return "the pool";
    case MemoryScope::kubepods: return "the pods' cgroup";
  }
  return {};
}

const Pod* Snapshot::find(const PodName& name) const {
  const auto pod = std::ranges::lower_bound(pods, name, {}, &Pod::name);
  return pod != pods.end() && pod->name == name ? &*pod : nullptr;
}

std::vector<const Pod*> Snapshot::batch_pods(MemoryScope scope) const {
  std::vector<const Pod*> batch;
  for (const Pod& pod : pods) {
    if (pod.is_batch() && pod.lies_under(scope)) batch.push_back(&pod);
  }
  return batch;
}

bool Snapshot::lends_to(const Pod& pod, NameSet names) const {
  return node.kubelet && node.kubelet->offered[names] != Resources{} && pod.borrows_under(names);
}

bool Snapshot::lends_to(const Pod& pod) const {
  return std::ranges::any_of(kNameSets, [&](NameSet names) { return lends_to(pod, names); });
}

bool Snapshot::has_borrowers() const {
  return std::ranges::any_of(pods, [this](const Pod& pod) { return lends_to(pod); });
}

Resources Snapshot::offered() const {
  if (!node.kubelet) return {};
  Resources most;
  for (const NameSet names : kNameSets) {
    const Resources in_all = plus(node.kubelet->offered[names], less(borrowed(), borrowed_under(names)));
    most = {std::max(most.cpu, in_all.cpu), std::max(most.memory, in_all.memory)};
  }
  return most;
}

Resources Snapshot::borrowed() const {
  return sum_of(pods, [](const Pod& pod) { return pod.lent.requests; });
}

Resources Snapshot::borrowed_under(NameSet names) const {
  return sum_of(pods, [&](const Pod& pod) { return pod.borrowed_under(names); });
}

}  // namespace sublet
