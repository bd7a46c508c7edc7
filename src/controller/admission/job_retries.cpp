#include "controller/admission/job_retries.h"

#include <algorithm>

#include "controller/admission/edit.h"
#include "controller/batch/batch_pod.h"

namespace sublet::controller {
namespace {

constexpr std::size_t kMostFailureRules = 20;

bool is_about_disruption(const Tree& rule) {
  return std::ranges::any_of(rule["onPodConditions"].children, [](const Tree& condition) {
    return condition["type"].text == "DisruptionTarget" && condition["status"].text == "True";
  });
}

}  // namespace

Tree keep_retries(const Tree& job) {
  const Tree& spec = job["spec"];
  Edit edit(job);
  if (spec["template"]["spec"]["restartPolicy"].text == "Never") {
    std::vector<Tree> rules = spec["podFailurePolicy"]["rules"].children;
    const auto own = std::ranges::find_if(rules, is_about_disruption);
    if (own != rules.end() && (*own)["action"].text != "Ignore") return edit.patch();
    // The first rule that matches decides, and an eviction also shows as an exit code.
    if (rules.empty() || own != rules.begin()) {
      if (rules.size() >= kMostFailureRules) return edit.patch();
      const Tree condition = Tree::map({{"type", "DisruptionTarget"}, {"status", "True"}});
      rules.insert(rules.begin(), Tree::map({{"action", "Ignore"}, {"onPodConditions", Tree::list({condition})}}));
      edit.set({"spec", "podFailurePolicy", "rules"}, list_of(rules));
    }
  }
  edit.set({"spec", "podReplacementPolicy"}, "Failed");
  // A template cannot change.
  if (spec["template"]["metadata"]["annotations"][kRetriesKept].is_null()) {
    edit.set({"spec", "template", "metadata", "annotations", std::string(kRetriesKept)},
             spec["podReplacementPolicy"].text == "Failed" ? kOwnersPolicy : "true");
  }
  return edit.patch();
}

Tree pod_of_job(const Tree& job) {
  Tree pod = job["spec"]["template"];
  Tree& metadata = pod.at("metadata");
  for (const std::string prefix : {"", "batch.kubernetes.io/"}) {
    metadata.at("labels").set(prefix + "job-name", job["metadata"]["name"].text);
    metadata.at("labels").set(prefix + "controller-uid", "new");
  }
  metadata.at("annotations").set(kRetriesKept, "true");
  metadata.set("ownerReferences",
               Tree::list({Tree::map({{"apiVersion", "batch/v1"}, {"kind", "Job"}, {"controller", true}})}));
  return pod;
}

}  // namespace sublet::controller
