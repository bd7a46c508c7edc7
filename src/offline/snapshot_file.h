#pragma once

#include "offline/snapshot_reader.h"
#include "policy/round_record.h"

// The List that `sublet snapshot` prints. Beside the objects, version 2 has one round of the node's agent.
namespace sublet::offline {

inline constexpr std::int64_t kSnapshotVersion = 2;

// `round` is the agent's answer, or a null.
Tree snapshot_document(Tree items, Tree round, std::string_view release);

struct SavedRound {
  RoundInput input;
  int cgroup_version = 2;
  Tree plan;  // The agent's.
  std::string release;
};

// Nothing unless the file is one snapshot with a round. It fails for one that has been edited since.
Result<std::optional<SavedRound>> read_saved_round(const Input& input);

}  // namespace sublet::offline
