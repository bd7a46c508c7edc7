#include "objects/node_reader.h"

#include "base/quantity.h"
#include "objects/numa/sizes.h"
#include "objects/reservation_reader.h"
#include "objects/selector_reader.h"

namespace sublet {
namespace {

std::optional<std::string> read_pressure(const Field& conditions) {
  for (const Field& condition : conditions.items()) {
    if (condition["type"].text() == kPressureCondition) return condition["message"].text().value_or("");
  }
  return std::nullopt;
}

}  // namespace

NodeObject read_node(const Field& object) {
  const Field listed = object["status"]["capacity"];
  const Millicores cpu = listed["cpu"].required("cpu: 16").parsed(parse_kubernetes_cpu).value_or(Millicores{});
  const Bytes memory = listed["memory"].required("memory: 64Gi").parsed(parse_kubernetes_memory).value_or(Bytes{});
  const Resources allocatable = read_amounts(object["status"]["allocatable"]);
  Node node{
      .name = object["metadata"]["name"].required("name: worker-1").parsed(parse_object_name).value_or(""),
      .cpu_capacity = cpu,
      .cpu_reserved = at_least_zero(cpu - allocatable.cpu.value_or(cpu)),
      .memory = {{.capacity = memory, .reserved = at_least_zero(memory - allocatable.memory.value_or(memory))}},
      .kubelet = Kubelet{},
  };
  Bytes huge_pages;
  for (const auto& [type, size] : read_sizes(listed)) huge_pages += type != numa::kMemory ? size : Bytes{};
  node.kubelet->reserved_memory = at_least_zero(node.memory.front().reserved - huge_pages);
  std::string fault = read_reservations(object["metadata"]["annotations"], node);
  const auto lending = object["metadata"]["annotations"][kLendingAnnotation].text();
  const Claim claim = lending ? read_claim(*lending) : Claim{};
  const Listing batch{read_batch_amounts(listed), read_batch_amounts(object["status"]["allocatable"]), claim.batch};
  const Listing reclaimed{read_reclaimed_amounts(listed), read_reclaimed_amounts(object["status"]["allocatable"]),
                          claim.reclaimed};
  if (claim.batch) node.kubelet->offered = batch.capacity;
  if (claim.reclaimed) node.kubelet->offered_reclaimed = reclaimed.capacity;
  return {.node = std::move(node),
          .uid = object["metadata"]["uid"].text().value_or(""),
          .labels = read_labels(object),
          .lending = lending,
          .batch = batch,
          .reclaimed = reclaimed,
          .pressure = read_pressure(object["status"]["conditions"]),
          .reservation_fault = std::move(fault)};
}

FieldMask node_mask() {
  std::vector<FieldMask> annotations = reserving_annotations();
  annotations.insert(annotations.end(), {{kLendingAnnotation}, {kColocationAnnotation}, {kThirdPartyAnnotation}});
  return {"",
          {{"metadata", {{"name"}, {"uid"}, {"labels"}, {"annotations", annotations}}},
           // Without their times, so that a heartbeat is no change.
           {"status", {{"capacity"}, {"allocatable"}, {"conditions", {{"type"}, {"message"}}}}}}};
}

}  // namespace sublet
