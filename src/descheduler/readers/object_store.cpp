#include "descheduler/readers/object_store.h"

#include <algorithm>

#include "descheduler/readers/cluster_reader.h"
#include "objects/selector_reader.h"

namespace sublet::descheduler {
namespace {

using cluster::Shared;

template <class T>
void replace_in(ObjectSet& set, T object) {
  auto place = set.lower_bound(static_cast<const cluster::Object&>(object));
  if (place != set.end() && ByName::name_of(*place) == ByName::name_of(object)) place = set.erase(place);
  set.insert(place, std::make_shared<const T>(std::move(object)));
}

template <class T>
std::vector<Shared<T>> all_in(const ObjectSet& set) {
  std::vector<Shared<T>> objects;
  objects.reserve(set.size());
  for (const auto& object : set) objects.push_back(std::static_pointer_cast<const T>(object));
  return objects;
}

template <class T>
const T* latest_of(const T& object, const ObjectSet& set) {
  const auto found = set.find(static_cast<const cluster::Object&>(object));
  return found != set.end() && (*found)->uid == object.uid ? static_cast<const T*>(found->get()) : nullptr;
}

constexpr std::pair<std::string_view, std::string_view> kKeptKinds[] = {
    {"Pod", "v1"},
    {"Node", "v1"},
    {"Namespace", "v1"},
    {"PersistentVolumeClaim", "v1"},
    {"PodDisruptionBudget", "policy/"},
    {"PriorityClass", "scheduling.k8s.io/"},
    {"NodeReport", "sublet.io/"},
    {"NodeMetrics", "metrics.k8s.io/"},
    {"PodMetrics", "metrics.k8s.io/"},
};

}  // namespace

bool ObjectStore::keeps(std::string_view kind, std::string_view api_version) {
  return std::ranges::any_of(kKeptKinds, [&](const auto& kept) {
    return kept.first == kind && (api_version.empty() || api_version.starts_with(kept.second));
  });
}

void ObjectStore::put(std::string_view kind, const Tree& object, std::string_view file, Faults& faults) {
  const Field field(object, file, faults);
  const auto is_sound = [&faults, before = faults.count()] { return faults.count() == before; };
  ObjectSet& set = of(kind);
  if (kind == "Pod") {
    PodParts parts = read_pod_parts(field);
    cluster::Pod& pod = parts.pod;
    pod.labels = labels_.share(std::move(parts.labels));
    pod.placement = placements_.share(std::move(parts.placement));
    pod.spec = templates_.share(std::move(parts.spec));
    pod.status = statuses_.share(std::move(parts.status));
    pod.is_unreadable = !is_sound();
    if (evicted_.contains(pod.uid)) pod.is_terminating = pod.was_evicted = true;
    replace_in(set, std::move(pod));
  } else if (kind == "Node") {
    cluster::Node node = read_cluster_node(field);
    node.ready = node.ready && is_sound();
    replace_in(set, std::move(node));
  } else if (kind == "PodDisruptionBudget") {
    const cluster::Budget budget = read_budget(field);
    replace_in(set, is_sound() ? budget : cluster::Budget{read_identity(field, true), Selector{}});
  } else if (kind == "Namespace") {
    cluster::Namespace space{read_identity(field, false), read_labels(field)};
    space.labels.emplace_back("kubernetes.io/metadata.name", space.name);  // As the API server adds it.
    replace_in(set, std::move(space));
  } else if (kind == "PersistentVolumeClaim") {
    replace_in(set, cluster::Claim{read_identity(field, true), text_of(field["spec"]["storageClassName"])});
  } else if (kind == "PriorityClass") {
    replace_in(set, cluster::PriorityClass{read_identity(field, false),
                                           field["value"].integer(INT32_MIN, INT32_MAX).value_or(0)});
  } else if (kind == "NodeReport") {
    replace_in(set, read_usage_report(field));
  } else if (const auto use = read_measured_use(field); use && kind == "NodeMetrics") {
    measurements_.nodes[read_identity(field, false).name] = *use;
  } else if (use) {
    measurements_.pods[read_identity(field, true).full_name()] = *use;
  }
}

void ObjectStore::remove(std::string_view kind, const Tree& object) {
  const Tree& metadata = object["metadata"];
  ObjectSet& set = of(kind);
  const auto found = set.find(cluster::Object{metadata["namespace"].text, metadata["name"].text});
  if (found != set.end()) set.erase(found);
  evicted_.erase(metadata["uid"].text);
}

void ObjectStore::keep_only(std::string_view kind, const std::set<std::string>& uids) {
  std::erase_if(of(kind), [&](const auto& object) { return !uids.contains(object->uid); });
  if (kind == "Pod") std::erase_if(evicted_, [&](const std::string& uid) { return !uids.contains(uid); });
}

void ObjectStore::mark_evicted(const cluster::Pod& pod) {
  ObjectSet& set = of("Pod");
  const cluster::Pod* found = latest_of(pod, set);
  if (found == nullptr) return;
  cluster::Pod latest = *found;
  latest.is_terminating = latest.was_evicted = true;
  evicted_.insert(pod.uid);
  replace_in(set, std::move(latest));
}

bool ObjectStore::still_holds(const cluster::Pod& pod) const {
  // Equal parts are shared, so their addresses can be compared.
  const auto parts = [](const cluster::Pod& each) {
    return std::tie(each.labels, each.placement, each.spec, each.status, each.is_terminating, each.is_unreadable);
  };
  const cluster::Pod* latest = latest_of(pod, of("Pod"));
  return latest != nullptr && parts(*latest) == parts(pod);
}

bool ObjectStore::still_holds(const cluster::Node& node) const {
  const auto parts = [](const cluster::Node& each) {
    return std::tie(each.labels, each.taints, each.cordoned, each.ready);
  };
  const cluster::Node* latest = latest_of(node, of("Node"));
  return latest != nullptr && parts(*latest) == parts(node);
}

cluster::Snapshot ObjectStore::snapshot(UnixSeconds now) const {
  return {now,
          all_in<cluster::Node>(of("Node")),
          all_in<cluster::Pod>(of("Pod")),
          all_in<cluster::Budget>(of("PodDisruptionBudget")),
          all_in<cluster::Namespace>(of("Namespace")),
          all_in<cluster::Claim>(of("PersistentVolumeClaim")),
          all_in<cluster::PriorityClass>(of("PriorityClass")),
          all_in<cluster::Report>(of("NodeReport")),
          measurements_};
}

}  // namespace sublet::descheduler
