#pragma once

#include "syntax/schema/schema.h"

// A QoSPolicy's whole spec.
namespace sublet {

// It reads the settings into a Policy, and what only a cluster's object has into a PolicyObject.
const SchemaNode& spec_schema();

// Faults what is not allowed in `place`, which is `host`, `cluster_node` or `cluster_pods`.
void refuse_misplaced(const Field& spec, Scope place);

// With our own keywords, and what only a plain host takes.
Tree spec_openapi();

// The two files that scripts/manifests writes from that: the spec in the CRD, and the reference page.
std::string crd_spec_yaml();
std::string reference_page();

}  // namespace sublet
