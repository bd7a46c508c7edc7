#include "objects/numa/settings_reader.h"
#include "policy/settings/parts.h"

namespace sublet {
namespace {

// For the schema alone: the values are read as the kubelet's own are.
void describe_reserved_node(const Schema<Resources>& reserved) {
  const auto unread = [](Resources&, auto) {};
  reserved.field("numaNode", unread, integer(0, numa::kMostNodes - 1).required("numaNode: 0"),
                 "The NUMA node's number.");
  const auto limits = object<Resources>([](const Schema<Resources>& sizes) {
    sizes.field("memory", &Resources::memory, memory_amount(), "The ordinary memory that is reserved there.");
    sizes.rule({"!has(self.memory) || string(self.memory).matches('[1-9]')", "it may not be zero; leave the node out"});
  });
  reserved.field("limits", unread, limits.required("limits: {memory: 1Gi}"), "What is reserved there.");
}

ValueKind<numa::Reservation> reservation() {
  const auto parse = [](const Field& field) {
    for (const Field& item : field.items()) item["limits"].allow_only({"memory"});
    return read_reserved_memory(field);
  };
  return {parse, keyed_openapi(*list(object(describe_reserved_node)).any, "numaNode", numa::kMostNodes)};
}

}  // namespace

void describe_numa(const Schema<numa::Rules>& spec) {
  using numa::Settings;
  const auto rules =
      spec.in(Scope::cluster_node)
          .section("numa",
                   "Pins Guaranteed pods to NUMA nodes by the kubelet's rules. It needs the chart's kubeletDir. Pods "
                   "are placed oldest first, and keep their nodes through restarts and changes of these settings. A "
                   "pod is unpinned if it is resized past the room on its nodes. If the kubelet's own memory policy is "
                   "Static, sublet follows its placements and makes none.");
  const auto settings = rules.part(&numa::Rules::settings);
  settings.field("memoryPolicy", &Settings::binding, enum_named<numa::Binding>(numa::kBindingNames),
                 "`Static` keeps a container's memory on its NUMA nodes. `BestEffort` runs the container on those NUMA "
                 "nodes' CPUs, so that its memory is local when there is room.");
  settings.field("topologyPolicy", &Settings::topology, enum_named<numa::Topology>(numa::kTopologyNames),
                 "As the kubelet's topologyManagerPolicy.");
  settings.field("scope", &Settings::has_pod_scope, words<bool>({{"container", false}, {"pod", true}}),
                 "Whether NUMA nodes are chosen for each container, or for the whole pod.");
  settings.field("preferClosest", &Settings::prefers_closest, boolean(), "As the kubelet's prefer-closest-numa-nodes.");
  settings.field("reservedMemory", &Settings::reserved, reservation(),
                 "How the kubelet's reserved memory is split among the NUMA nodes. The totals must match. By default "
                 "it is split evenly among the NUMA nodes that have CPUs.");
  rules.field("keepBatchOut", &numa::Rules::keeps_batch_out, boolean(),
              "Keep batch out of the memory that pinned pods request, whether sublet or the kubelet pins them. That "
              "memory is not lent. New batch avoids NUMA nodes where pinned pods request over three quarters of the "
              "memory, and batch that uses too much there is moved or evicted.");
}

}  // namespace sublet
