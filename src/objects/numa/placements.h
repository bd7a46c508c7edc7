#pragma once

#include "model/numa.h"
#include "syntax/field.h"

namespace sublet {

// The kubelet's memory_manager_state, with its checksum verified. Its placements name no pods.
Result<numa::Checkpoint> read_checkpoint(std::string_view text, std::string_view file);

// By container, each with its blocks as the kubelet writes them.
Tree shares_document(const std::vector<numa::Share>& shares);
std::vector<numa::Share> read_shares(const Field& containers);

Tree nodes_document(numa::Mask nodes);

// As an agent stores one.
Tree placement_document(const numa::Placement& placement);
numa::Placement read_placement(const Field& field);

}  // namespace sublet
