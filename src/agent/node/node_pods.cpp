#include "agent/node/node_pods.h"

#include <algorithm>

namespace sublet::agent {

void NodePods::update(formats::PodObject object, std::string fault) {
  if (object.has_finished()) return remove(object.pod.uid);
  NodePod& pod = pods_[object.pod.uid];
  pod.update(std::move(object), std::move(fault));
}

void NodePods::remove(const std::string& uid) {
  if (NodePod* pod = find_by_uid(uid)) pod->orphan();
}

std::vector<Pod> NodePods::describe(const Policy& policy, Instant now) {
  by_name_.clear();
  std::erase_if(pods_, [](const auto& each) {
    return (each.second.is_orphan() || each.second.is_sketch()) && !each.second.is_populated();
  });
  std::vector<Pod> described;
  described.reserve(pods_.size());
  for (const bool orphans : {false, true}) {
    for (auto& [uid, pod] : pods_) {
      if ((pod.is_orphan() || pod.is_sketch()) != orphans) continue;
      pod.sample_memory(now);
      Pod& added = described.emplace_back(pod.describe(policy, now));
      // A pod that was deleted by force can still run when another takes its name.
      while (!by_name_.emplace(added.name, &pod).second) added.name.name += '~' + uid;
    }
  }
  std::ranges::sort(described, {}, &Pod::name);
  return described;
}

NodePod* NodePods::find(const PodName& name) const {
  const auto found = by_name_.find(name);
  return found != by_name_.end() ? found->second : nullptr;
}

std::optional<PodName> NodePods::name_of(const std::string& uid) const {
  const auto found = std::ranges::find(by_name_, uid, [](const auto& each) { return each.second->object().pod.uid; });
  return found != by_name_.end() ? std::optional(found->first) : std::nullopt;
}

NodePod* NodePods::find_by_uid(const std::string& uid) {
  const auto found = pods_.find(uid);
  return found != pods_.end() ? &found->second : nullptr;
}

std::set<std::string> NodePods::cgroup_uids() const {
  std::set<std::string> uids;
  for (const auto& [uid, pod] : pods_) uids.insert(pod.object().cgroup_uid);
  return uids;
}

bool NodePods::locate(const kernel::Kubepods& kubepods, Instant now) {
  bool found = false;
  for (auto& [uid, pod] : pods_) found = pod.locate(kubepods, now) || found;
  return found;
}

bool NodePods::follow(const std::vector<Probe>& probes) {
  std::map<const NodePod*, Probe> wanted;
  for (const Probe& probe : probes) {
    Probe& all = wanted[find(probe.pod)];
    all.cpu = all.cpu || probe.cpu;
    if (probe.memory_from) all.memory_from = std::min(all.memory_from.value_or(*probe.memory_from), *probe.memory_from);
  }
  bool is_new = false;
  for (auto& [uid, pod] : pods_) {
    const auto found = wanted.find(&pod);
    is_new = pod.follow(found != wanted.end() ? std::optional(found->second) : std::nullopt) || is_new;
  }
  return is_new;
}

BasisPoints NodePods::rise_in_guaranteed_wait(Instant now) {
  BasisPoints greatest;
  for (auto& [uid, pod] : pods_) greatest = std::max(greatest, pod.rise_in_wait(now));
  return greatest;
}

void NodePods::sample_rates(Instant now, const kernel::CgroupPaths* io_top) {
  for (auto& [uid, pod] : pods_) {
    pod.sample_cpu(now);
    pod.sample_disks(io_top, now);
  }
}

}  // namespace sublet::agent
