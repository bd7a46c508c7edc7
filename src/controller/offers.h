#pragma once

#include "kube/client.h"
#include "model/pod.h"
#include "syntax/json.h"

// Closing a node's offer in place of an agent that is not there to do it.
namespace sublet::controller {

inline constexpr std::string_view kUnfinished = "status.phase!=Succeeded,status.phase!=Failed";

using Requests = std::map<std::string_view, std::int64_t>;  // By the resource's name.

FieldMask offer_mask();
FieldMask borrower_mask();

// Of a pod that the API server has validated.
Pod read_borrower(const Tree& object);
// Unless the pod is being deleted.
void add_requests(Requests& sum, const Tree& object);

// Brings the node's lent resources to what its pods request. Any lower, and a kubelet that restarts would refuse
// those. Null when there is nothing to change.
Tree closing_patch(const Tree& node, Requests requested, bool may_raise);

kube::Request status_patch(const Tree& node, std::string body);

}  // namespace sublet::controller
