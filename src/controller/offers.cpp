#include "controller/offers.h"

#include <algorithm>

#include "base/quantity.h"
#include "kube/encoding.h"
#include "objects/pod_reader.h"

namespace sublet::controller {

FieldMask offer_mask() {
  const std::vector<FieldMask> lent = {{kBatchCpu}, {kBatchMemory}, {kReclaimedCpu}, {kReclaimedMemory}};
  return {"",
          {{"metadata", {{"name"}, {"uid"}, {"resourceVersion"}, {"annotations", {{kLendingAnnotation}}}}},
           {"status", {{"capacity", lent}, {"allocatable", lent}}}}};
}

FieldMask borrower_mask() {
  const std::vector<FieldMask> container = {{"name"}, {"resources"}, {"restartPolicy"}};
  return {"",
          {{"metadata", {{"name"}, {"namespace"}, {"deletionTimestamp"}}},
           {"spec", {{"nodeName"}, {"overhead"}, {"containers", container}, {"initContainers", container}}}}};
}

Pod read_borrower(const Tree& object) {
  Faults faults;
  return read_pod(Field(object, "pod", faults)).pod;
}

void add_requests(Requests& sum, const Tree& object) {
  if (!object["metadata"]["deletionTimestamp"].is_null()) return;
  const Pod pod = read_borrower(object);
  const auto add = [&]<class Unit>(std::string_view name, Amount<Unit> more) {
    sum[name] = (Amount<Unit>{sum[name]} + more).count;
  };
  const Millicores cpu = pod.reclaimed.cpu.value_or(Millicores{});
  const Bytes memory = pod.reclaimed.memory.value_or(Bytes{});
  add(kReclaimedCpu, cpu);
  add(kReclaimedMemory, memory);
  add(kBatchCpu, pod.lent.requests.cpu.value_or(Millicores{}) - cpu);
  add(kBatchMemory, pod.lent.requests.memory.value_or(Bytes{}) - memory);
}

Tree closing_patch(const Tree& node, Requests requested, bool may_raise) {
  const Claim claim = read_claim(node["metadata"]["annotations"][kLendingAnnotation].text);
  std::vector<std::string_view> ours;
  if (claim.batch) std::ranges::copy(std::array{kBatchCpu, kBatchMemory}, std::back_inserter(ours));
  if (claim.reclaimed) std::ranges::copy(std::array{kReclaimedCpu, kReclaimedMemory}, std::back_inserter(ours));
  Tree status;
  for (const std::string_view list : {"capacity", "allocatable"}) {
    for (const std::string_view name : ours) {
      const auto offered = parse_kubernetes_memory(node["status"][list][name].text);  // All are plain counts.
      if (offered && (offered->count > requested[name] || (may_raise && offered->count < requested[name]))) {
        status.at(list).set(name, std::to_string(requested[name]));
      }
    }
  }
  if (status.is_null()) return {};
  // With the version, what an agent has written meanwhile stands.
  return Tree::map(
      {{"metadata", Tree::map({{"resourceVersion", node["metadata"]["resourceVersion"]}})}, {"status", status}});
}

kube::Request status_patch(const Tree& node, std::string body) {
  return {.method = "PATCH",
          .path = fmt::format("/api/v1/nodes/{}/status", kube::url_escape(node["metadata"]["name"].text)),
          .body = std::move(body),
          .content_type = "application/strategic-merge-patch+json"};
}

}  // namespace sublet::controller
