#include "controller/offers.h"

#include <algorithm>

#include "base/quantity.h"
#include "kube/encoding.h"
#include "objects/pod_reader.h"

namespace sublet::controller {

FieldMask offer_mask() {
  std::vector<FieldMask> lent;
  for (const auto& [cpu, memory] : kLentResources.all) lent.insert(lent.end(), {{cpu}, {memory}});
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
  for (const NameSet names : kNameSets) {
    const Resources borrowed = pod.borrowed_under(names);
    add(kLentResources[names].cpu, *borrowed.cpu);
    add(kLentResources[names].memory, *borrowed.memory);
  }
}

Tree closing_patch(const Tree& node, Requests requested, bool may_raise) {
  const Claim claim = read_claim(node["metadata"]["annotations"][kLendingAnnotation].text);
  std::vector<std::string_view> ours;
  for (const NameSet names : kNameSets) {
    if (claim[names]) ours.insert(ours.end(), {kLentResources[names].cpu, kLentResources[names].memory});
  }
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
