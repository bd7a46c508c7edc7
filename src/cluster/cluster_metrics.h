#pragma once

#include "cluster/api_evictor.h"
#include "cluster/watches/cluster_view.h"

// The metrics that only a Kubernetes agent has.
namespace sublet::agent {

void add_api_metrics(MetricSet& metrics, const kube::Client& client, const ClusterView& view,
                     const ApiEvictor& evictor);
void add_numa_metrics(MetricSet& metrics, const numa::State& state, const Plan& plan);
void add_group_metrics(MetricSet& metrics, const Sampler& sampler);

}  // namespace sublet::agent
