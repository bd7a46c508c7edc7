#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/error.h"
#include "model/settings/policy.h"
#include "model/snapshot.h"
#include "model/target.h"
#include "policy/foreign/foreign.h"

namespace sublet::offline {

struct Input {
  std::string file;
  std::string text;
};

struct OfflineNode {
  std::optional<Snapshot> snapshot;  // Empty when the input holds no Node, and so no Pods.
  bool has_policies = false;
  std::optional<Policy> policy;            // Of those that select the Node.
  std::vector<std::string> notes;          // What was left out.
  std::vector<std::string> foreign_notes;  // Other products' settings that have no effect here.
  TargetNames names = TargetNames::kubernetes;
};

// One Node, its Pods, their metrics and policies in any format, spread over any number of files.
// An object in `proposed` takes the place of the one of its kind and name in `inputs`, as if it were applied.
Result<OfflineNode> read_offline_node(std::span<const Input> inputs, std::span<const Input> proposed = {});

struct Conversion {
  Translation translation;
  std::vector<std::string> notes;  // What was left out.
};

// Koordinator's or Katalyst's configuration, with any number of Nodes.
Result<Conversion> read_conversion(std::span<const Input> inputs);

}  // namespace sublet::offline
