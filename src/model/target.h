#pragma once

#include <string>
#include <vector>

#include "model/pod.h"

namespace sublet {

// What a value is written to. Standalone, the pool is the root group and its batch group is the best-effort one,
// and the group of services is the burstable one.
struct Target {
  enum class Kind { node, root_group, burstable_group, best_effort_group, pod, container };

  Kind kind = Kind::node;
  PodName pod;
  std::string container;

  static Target node() { return {}; }
  static Target root_group() { return {Kind::root_group}; }
  static Target burstable_group() { return {Kind::burstable_group}; }
  static Target best_effort_group() { return {Kind::best_effort_group}; }
  static Target of(const Pod& owner) { return {Kind::pod, owner.name}; }
  static Target of(const Pod& owner, const Container& part) {
    return {part.name.empty() ? Kind::pod : Kind::container, owner.name, part.name};
  }

  // Every parent sorts before its children.
  friend auto operator<=>(const Target&, const Target&) = default;
};

// The groups that hold the pod, innermost first.
std::vector<Target> groups_above(const Pod& pod);

// "node", "qos/guaranteed", "pod/NAMESPACE/NAME" and so on.
std::string to_string(const Target& target);

// JSON and the journal name a target alike everywhere. Tables and logs on a plain host use that host's own words.
enum class TargetNames { kubernetes, plain_host };
std::string for_people(std::string_view target, TargetNames names);

}  // namespace sublet
