#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "objects/node_reader.h"

namespace sublet {

// These read only the fields that the model uses, and let every other pass. The mask names those fields.

// Koordinator's, on a pod. They are kept, and left for policy/foreign to read.
inline constexpr std::string_view kBurstAnnotation = "koordinator.sh/cpuBurst";
inline constexpr std::string_view kMemoryAnnotation = "koordinator.sh/memoryQOS";
inline constexpr std::array<std::string_view, 2> kUnusedAnnotations = {"koordinator.sh/cpuQOS",
                                                                       "koordinator.sh/blkioQOS"};

struct RunningContainer {
  std::string name;
  std::string id;  // The runtime's.
};

// What has gone wrong for a pod so far, by its status.
struct PodFailures {
  std::int64_t restarts = 0;
  std::set<std::string> oom_kills;  // The containers, by id, whose latest end was one.
  std::set<std::string> sigkills;   // Those that died of SIGKILL, for no stated cause.
  bool is_evicted = false;          // By the kubelet.
};

struct PodObject {
  Pod pod;
  std::string node_name;
  std::string phase;
  std::string cgroup_uid;  // What the kubelet calls it: for a static pod, not its mirror's UID.
  std::vector<RunningContainer> running;
  // By name: the containers that the kubelet may give CPUs of their own.
  std::map<std::string, std::int64_t> whole_cpus;
  PodFailures failures;
  // By name: the containers that have a limit on a lent resource, init containers included.
  std::map<std::string, Resources> lent_limits;
  std::string job;  // The name of its controller, if that is a Job.

  [[nodiscard]] bool has_finished() const { return phase == "Succeeded" || phase == "Failed"; }
};

PodObject read_pod(const Field& object);
FieldMask pod_mask();

PodName read_pod_name(const Field& object);

// From metrics.k8s.io. A pod's use is the sum of its containers', and unknown if any of those is.
Resources read_node_metrics(const Field& object);
Resources read_pod_metrics(const Field& object);

}  // namespace sublet
