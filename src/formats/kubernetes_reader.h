#pragma once

#include <optional>
#include <string>

#include "formats/field.h"
#include "model/snapshot.h"

namespace sublet::formats {

// These read only the fields that the model uses, and let every other pass.

Node read_node(const Field& object);

struct PodObject {
  Pod pod;
  std::string node_name;
  std::string phase;
};

PodObject read_pod(const Field& object);

PodName read_pod_name(const Field& object);

// From metrics.k8s.io. A pod's use is the sum of its containers', and unknown if any of those is.
Resources read_node_metrics(const Field& object);
Resources read_pod_metrics(const Field& object);

}  // namespace sublet::formats
