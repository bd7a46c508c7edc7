#include "agent/workloads.h"

#include <algorithm>

namespace sublet::agent {

void Workloads::remove(const std::string& key) {
  const auto gone = by_key_.extract(key);
  if (gone) std::erase_if(by_name_, [&](const auto& each) { return each.second == gone.mapped().get(); });
}

std::optional<PodName> Workloads::name_of(const std::string& uid) const {
  const auto found = std::ranges::find(by_name_, uid, [](const auto& each) { return each.second->pod().uid; });
  return found != by_name_.end() ? std::optional(found->first) : std::nullopt;
}

std::vector<Pod> Workloads::describe(const Policy& policy, Instant now) {
  by_name_.clear();
  std::erase_if(by_key_, [](const auto& each) { return each.second->is_unlisted() && !each.second->is_populated(); });
  std::vector<Pod> described;
  described.reserve(by_key_.size());
  for (const bool unlisted : {false, true}) {
    for (auto& [key, workload] : by_key_) {
      if (workload->is_unlisted() != unlisted) continue;
      workload->sample_memory(now);
      Pod& added = described.emplace_back(workload->describe(policy, now));
      // A pod that was deleted by force can still run when another takes its name.
      while (!by_name_.emplace(added.name, workload.get()).second) added.name.name += '~' + key;
    }
  }
  std::ranges::sort(described, {}, &Pod::name);
  return described;
}

bool Workloads::follow(const std::vector<Probe>& probes) {
  std::map<const Workload*, Probe> wanted;
  for (const Probe& probe : probes) {
    Probe& sum = wanted[find(probe.pod)];
    sum.cpu = sum.cpu || probe.cpu;
    if (probe.memory_from) sum.memory_from = std::min(sum.memory_from.value_or(*probe.memory_from), *probe.memory_from);
  }
  bool is_new = false;
  for (auto& [key, workload] : by_key_) {
    const auto found = wanted.find(workload.get());
    is_new = workload->follow(found != wanted.end() ? std::optional(found->second) : std::nullopt) || is_new;
  }
  return is_new;
}

}  // namespace sublet::agent
