#pragma once

#include <cstdint>
#include <optional>

#include "model/selector.h"

// The scheduler's rules about one pod and one node.
namespace sublet::scheduling {

struct Taint {
  std::string key;
  std::string value;
  std::string effect;

  friend bool operator==(const Taint&, const Taint&) = default;
};

struct Toleration {
  std::string key;
  std::string comparison;  // Its `operator`.
  std::string value;
  std::string effect;

  friend auto operator<=>(const Toleration&, const Toleration&) = default;
};

// All of its requirements must hold. With none, it matches no node.
struct NodeTerm {
  struct Requirement {
    std::string key;
    std::string comparison;
    std::vector<std::string> values;
    bool of_name = false;  // From matchFields.

    friend auto operator<=>(const Requirement&, const Requirement&) = default;
  };

  std::vector<Requirement> requirements;
  std::int64_t weight = 0;  // Of a preferred one.

  friend auto operator<=>(const NodeTerm&, const NodeTerm&) = default;
};

// What decides, from a node alone, whether a pod may run there.
struct Placement {
  Selector node_selector;
  std::optional<std::vector<NodeTerm>> required;  // Any one of them.
  std::vector<NodeTerm> preferred;
  std::vector<Toleration> tolerations;

  friend auto operator<=>(const Placement&, const Placement&) = default;
};

bool tolerates(const Placement& pod, const Taint& taint);

// Every taint that keeps new pods off.
bool tolerates(const Placement& pod, const std::vector<Taint>& taints);

// By its nodeSelector and its required affinity.
bool selects(const Placement& pod, const std::string& node, const Labels& labels);

// The summed weights of the preferred terms that the node meets.
std::int64_t preference(const Placement& pod, const std::string& node, const Labels& labels);

}  // namespace sublet::scheduling
