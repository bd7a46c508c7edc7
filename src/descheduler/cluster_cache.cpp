#include "descheduler/cluster_cache.h"

#include <algorithm>

#include "base/log.h"
#include "descheduler/readers/cluster_reader.h"

namespace sublet::descheduler {
namespace {

constexpr std::int64_t kObjectsInAPage = 250;

struct Followed {
  std::string_view kind;
  const char* path;
  const char* resource;
  bool is_needed = true;
};

std::vector<Followed> followed_for(const Policy& policy) {
  const auto any_profile = [&](auto test) { return std::ranges::any_of(policy.profiles, test, &Profile::protections); };
  return {
      {"Node", "/api/v1/nodes", "nodes"},
      {"Pod", "/api/v1/pods", "pods"},
      {"Namespace", "/api/v1/namespaces", "namespaces"},
      {"PodDisruptionBudget", "/apis/policy/v1/poddisruptionbudgets", "poddisruptionbudgets.policy"},
      {"PersistentVolumeClaim", "/api/v1/persistentvolumeclaims", "persistentvolumeclaims",
       any_profile([](const auto& rules) { return rules.claims && !rules.storage_classes.empty(); })},
      {"PriorityClass", "/apis/scheduling.k8s.io/v1/priorityclasses", "priorityclasses.scheduling.k8s.io",
       any_profile([](const auto& rules) { return !rules.priority_classes.empty(); })},
      {"NodeReport", "/apis/sublet.io/v1alpha1/nodereports", "nodereports.sublet.io", policy.needs.node_reports},
  };
}

}  // namespace

ClusterCache::ClusterCache(EventLoop& loop, kube::Client& client, const Policy& policy,
                           const Callback& health_changed) {
  for (const Followed& followed : followed_for(policy)) {
    if (!followed.is_needed) continue;
    const std::string_view kind = followed.kind;
    kube::WatchHandlers handlers{
        .changed = [this, kind](const Tree& object) { put(kind, object); },
        .deleted = [this, kind](const Tree& object) { objects.remove(kind, object); },
        .listed = [this, kind](const std::set<std::string>& uids) { objects.keep_only(kind, uids); },
        .health_changed =
            [this, health_changed, index = watches_.size()] {
              if (!first_failure_) first_failure_ = watches_[index]->problem();
              health_changed();
            }};
    kube::Collection collection{followed.path, followed.resource, "", cluster_mask(), kObjectsInAPage};
    watches_.push_back(std::make_unique<kube::Watch>(loop, client, std::move(collection), std::move(handlers)));
  }
}

void ClusterCache::put(std::string_view kind, const Tree& object) {
  const Tree& metadata = object["metadata"];
  const std::string& space = metadata["namespace"].text;
  Faults faults;
  objects.put(kind, object, fmt::format("{} {}{}{}", kind, space, space.empty() ? "" : "/", metadata["name"].text),
              faults);
  if (faults.count() > 0 && complaints_.take(Clock::now()))
    log::write_lines(log::Level::warning, faults.result().error().message);
}

std::vector<std::string> ClusterCache::problems() const {
  std::vector<std::string> problems;
  for (const auto& watch : watches_) {
    if (watch->problem()) problems.push_back(*watch->problem());
  }
  return problems;
}

}  // namespace sublet::descheduler
