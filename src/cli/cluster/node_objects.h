#pragma once

#include "cli/cluster/session.h"

// For `sublet snapshot`. Of each object, only the fields that an agent reads are kept.
namespace sublet::cli {

// The Node, its Pods and the policies. `agent` is the "kubernetes" part of its agent's status, which says whose
// configuration counts too.
Result<Tree> fetch_node_objects(Session& session, const std::string& node, const Tree& agent);

// Adds the use of that node and of the Pods among `objects`, from metrics.k8s.io.
Result<> add_metrics(Session& session, const std::string& node, Tree& objects);

}  // namespace sublet::cli
