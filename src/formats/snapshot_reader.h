#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/error.h"
#include "model/policy.h"
#include "model/snapshot.h"

namespace sublet::formats {

struct Input {
  std::string file;
  std::string text;
};

struct OfflineNode {
  std::optional<Snapshot> snapshot;  // Empty when the input holds no Node, and so no Pods.
  bool has_policies = false;
  std::optional<Policy> policy;    // Of those that select the Node.
  std::vector<std::string> notes;  // What was left out.
};

// One Node, its Pods, their metrics and QoSPolicies, spread over any number of files.
Result<OfflineNode> read_offline_node(std::span<const Input> inputs);

}  // namespace sublet::formats
