#pragma once

#include <optional>
#include <string>

#include "formats/field.h"
#include "formats/json.h"
#include "model/selector.h"
#include "model/snapshot.h"

namespace sublet::formats {

inline constexpr std::string_view kBatchCpu = "kubernetes.io/batch-cpu";
inline constexpr std::string_view kBatchMemory = "kubernetes.io/batch-memory";
// On a Node for as long as the lent resources in its status are ours.
inline constexpr std::string_view kLendingAnnotation = "sublet.io/lending";

// These read only the fields that the model uses, and let every other pass. The masks name those fields.

struct NodeObject {
  Node node;
  std::string uid;
  Labels labels;
  std::optional<std::string> lending;  // The annotation.
  Resources lent_capacity;
  Resources lent_allocatable;
  bool lending_is_lost = false;  // Somebody has removed the annotation, and `lending` is the last one seen.
};

NodeObject read_node(const Field& object);
FieldMask node_mask();

struct RunningContainer {
  std::string name;
  std::string id;  // The runtime's.
};

struct PodObject {
  Pod pod;
  std::string node_name;
  std::string phase;
  Labels labels;
  std::string cgroup_uid;  // What the kubelet calls it: for a static pod, not its mirror's UID.
  std::vector<RunningContainer> running;
  Duration deletion_grace{};

  [[nodiscard]] bool has_finished() const { return phase == "Succeeded" || phase == "Failed"; }
};

PodObject read_pod(const Field& object);
FieldMask pod_mask();

PodName read_pod_name(const Field& object);

// From metrics.k8s.io. A pod's use is the sum of its containers', and unknown if any of those is.
Resources read_node_metrics(const Field& object);
Resources read_pod_metrics(const Field& object);

}  // namespace sublet::formats
