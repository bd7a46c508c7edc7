#pragma once

#include "model/snapshot.h"
#include "model/target.h"

namespace sublet::strategies {

// Where a limit on a pod's disk I/O has to go. On cgroup v1 it holds only the very group that it is written to.
inline std::vector<Target> disk_targets(const Pod& pod, const Node& node) {
  if (node.kernel.nested_io || pod.containers.empty()) return {Target::of(pod)};
  std::vector<Target> targets;
  targets.reserve(pod.containers.size());
  for (const Container& container : pod.containers) targets.push_back(Target::of(pod, container));
  return targets;
}

}  // namespace sublet::strategies
