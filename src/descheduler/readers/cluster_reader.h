#pragma once

#include "descheduler/plan/cluster.h"
#include "syntax/field.h"
#include "syntax/json.h"

// Kubernetes objects as the descheduler needs them. Fields that it does not use are let pass.
namespace sublet::descheduler {

// Those that it uses, of every kind.
FieldMask cluster_mask();

cluster::Object read_identity(const Field& object, bool is_namespaced);
cluster::Amounts read_resource_list(const Field& list);
// Unlike read_selector's, an absent one matches nothing.
std::optional<Selector> read_optional_selector(const Field& field);

cluster::Node read_cluster_node(const Field& object);
cluster::Budget read_budget(const Field& object);
cluster::Report read_usage_report(const Field& object);
// Of a NodeMetrics or a PodMetrics. Nothing unless all of it is there.
std::optional<cluster::Use> read_measured_use(const Field& object);

// A pod, before its parts are shared with its replicas.
struct PodParts {
  cluster::Pod pod;
  Labels labels;
  cluster::Placement placement;
  cluster::Template spec;
  cluster::Status status;
};

PodParts read_pod_parts(const Field& object);

}  // namespace sublet::descheduler
