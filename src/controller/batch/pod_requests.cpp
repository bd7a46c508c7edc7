#include "controller/batch/pod_requests.h"

#include "kube/encoding.h"
#include "syntax/printer.h"

namespace sublet::controller {
namespace {

std::string path_of(const BatchPod& pod) {
  return fmt::format("/api/v1/namespaces/{}/pods/{}", kube::url_escape(pod.name.space),
                     kube::url_escape(pod.name.name));
}

kube::Request patch_of(const BatchPod& pod, Tree patch) {
  patch.at("metadata").set("uid", pod.uid);
  return {.method = "PATCH",
          .path = path_of(pod) + "?fieldManager=sublet",
          .body = to_json_line(patch),
          .content_type = "application/strategic-merge-patch+json"};
}

Tree without_tracking() {
  return Tree::map({{"metadata", Tree::map({{"$deleteFromPrimitiveList/finalizers", Tree::list({kJobTracking})}})}});
}

}  // namespace

kube::Request uncounting_of(const BatchPod& pod) {
  kube::Request request = patch_of(pod, without_tracking());
  request.urgent = request.on_spare_connection = true;  // The Job's controller is about a second behind us.
  return request;
}

kube::Request mark_for_replacement(const BatchPod& pod, RunsOn next) {
  Tree patch = without_tracking();
  patch.at("metadata").set("resourceVersion", pod.version);
  patch.at("metadata").at("annotations").set(kReplaceWith, next == RunsOn::batch ? "batch" : "ordinary");
  return patch_of(pod, std::move(patch));
}

kube::Request deletion_of(const BatchPod& pod) {
  return {.method = "DELETE",
          .path = path_of(pod),
          .body = to_json_line(
              Tree::map({{"gracePeriodSeconds", std::int64_t{0}}, {"preconditions", Tree::map({{"uid", pod.uid}})}}))};
}

kube::Request release_from_queue(const BatchPod& pod) {
  const Tree gate = Tree::map({{"name", kQueueGate}, {"$patch", "delete"}});
  return patch_of(pod, Tree::map({{"spec", Tree::map({{"schedulingGates", Tree::list({gate})}})}}));
}

}  // namespace sublet::controller
