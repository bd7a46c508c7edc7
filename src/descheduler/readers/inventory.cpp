#include "descheduler/readers/inventory.h"

#include <algorithm>

#include "descheduler/readers/cluster_reader.h"
#include "objects/selector_reader.h"

namespace sublet::descheduler {
namespace {

using cluster::Shared;

// Gives equal values one copy.
template <class T>
class Pool {
 public:
  Shared<T> share(T value) {
    if (values_.size() >= sweep_at_) {
      std::erase_if(values_, [](const Shared<T>& kept) { return kept.use_count() == 1; });
      sweep_at_ = 2 * values_.size() + 64;
    }
    const auto found = values_.lower_bound(value);
    if (found != values_.end() && **found == value) return *found;
    return *values_.insert(found, std::make_shared<const T>(std::move(value)));
  }

 private:
  struct ByValue {
    using is_transparent = void;
    static const T* address_of(const T& value) { return &value; }
    static const T* address_of(const Shared<T>& value) { return value.get(); }
    bool operator()(const auto& a, const auto& b) const { return *address_of(a) < *address_of(b); }
  };

  std::set<Shared<T>, ByValue> values_;
  std::size_t sweep_at_ = 0;
};

struct ByName {
  using is_transparent = void;
  static auto name_of(const cluster::Object& object) { return std::tie(object.space, object.name); }
  static auto name_of(const Shared<cluster::Object>& object) { return name_of(*object); }
  bool operator()(const auto& a, const auto& b) const { return name_of(a) < name_of(b); }
};

using Shelf = std::set<Shared<cluster::Object>, ByName>;

template <class T>
void shelve(Shelf& shelf, T object) {
  auto place = shelf.lower_bound(static_cast<const cluster::Object&>(object));
  if (place != shelf.end() && ByName::name_of(*place) == ByName::name_of(object)) place = shelf.erase(place);
  shelf.insert(place, std::make_shared<const T>(std::move(object)));
}

template <class T>
std::vector<Shared<T>> all_on(const Shelf& shelf) {
  std::vector<Shared<T>> objects;
  objects.reserve(shelf.size());
  for (const auto& object : shelf) objects.push_back(std::static_pointer_cast<const T>(object));
  return objects;
}

template <class T>
const T* latest_of(const T& object, const Shelf& shelf) {
  const auto found = shelf.find(static_cast<const cluster::Object&>(object));
  return found != shelf.end() && (*found)->uid == object.uid ? static_cast<const T*>(found->get()) : nullptr;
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

struct Inventory::Shelves {
  std::map<std::string, Shelf, std::less<>> by_kind;
  cluster::Measurements measurements;
  std::set<std::string> evicted;  // By UID.
  Pool<Labels> labels;
  Pool<cluster::Placement> placements;
  Pool<cluster::Template> templates;
  Pool<cluster::Status> statuses;

  Shelf& of(std::string_view kind) { return by_kind[std::string(kind)]; }

  void put_pod(PodParts parts, bool is_sound) {
    cluster::Pod& pod = parts.pod;
    pod.labels = labels.share(std::move(parts.labels));
    pod.placement = placements.share(std::move(parts.placement));
    pod.spec = templates.share(std::move(parts.spec));
    pod.status = statuses.share(std::move(parts.status));
    pod.is_unreadable = !is_sound;
    if (evicted.contains(pod.uid)) pod.is_terminating = pod.was_evicted = true;
    shelve(of("Pod"), std::move(pod));
  }
};

Inventory::Inventory() : shelves_(std::make_unique<Shelves>()) {}

Inventory::~Inventory() = default;

bool Inventory::keeps(std::string_view kind, std::string_view api_version) {
  return std::ranges::any_of(kKeptKinds, [&](const auto& kept) {
    return kept.first == kind && (api_version.empty() || api_version.starts_with(kept.second));
  });
}

void Inventory::put(std::string_view kind, const Tree& object, std::string_view file, Faults& faults) {
  const Field field(object, file, faults);
  const auto is_sound = [&faults, before = faults.count()] { return faults.count() == before; };
  Shelf& shelf = shelves_->of(kind);
  if (kind == "Pod") {
    PodParts parts = read_pod_parts(field);
    shelves_->put_pod(std::move(parts), is_sound());
  } else if (kind == "Node") {
    cluster::Node node = read_cluster_node(field);
    node.ready = node.ready && is_sound();
    shelve(shelf, std::move(node));
  } else if (kind == "PodDisruptionBudget") {
    const cluster::Budget budget = read_budget(field);
    shelve(shelf, is_sound() ? budget : cluster::Budget{read_identity(field, true), Selector{}});
  } else if (kind == "Namespace") {
    cluster::Namespace space{read_identity(field, false), read_labels(field)};
    space.labels.emplace_back("kubernetes.io/metadata.name", space.name);  // As the API server adds it.
    shelve(shelf, std::move(space));
  } else if (kind == "PersistentVolumeClaim") {
    shelve(shelf, cluster::Claim{read_identity(field, true), text_of(field["spec"]["storageClassName"])});
  } else if (kind == "PriorityClass") {
    shelve(shelf, cluster::PriorityClass{read_identity(field, false),
                                         field["value"].integer(INT32_MIN, INT32_MAX).value_or(0)});
  } else if (kind == "NodeReport") {
    shelve(shelf, read_usage_report(field));
  } else if (const auto use = read_measured_use(field); use && kind == "NodeMetrics") {
    shelves_->measurements.nodes[read_identity(field, false).name] = *use;
  } else if (use) {
    shelves_->measurements.pods[read_identity(field, true).full_name()] = *use;
  }
}

void Inventory::remove(std::string_view kind, const Tree& object) {
  const Tree& metadata = object["metadata"];
  Shelf& shelf = shelves_->of(kind);
  const auto found = shelf.find(cluster::Object{metadata["namespace"].text, metadata["name"].text});
  if (found != shelf.end()) shelf.erase(found);
  shelves_->evicted.erase(metadata["uid"].text);
}

void Inventory::keep_only(std::string_view kind, const std::set<std::string>& uids) {
  std::erase_if(shelves_->of(kind), [&](const auto& object) { return !uids.contains(object->uid); });
  if (kind == "Pod") std::erase_if(shelves_->evicted, [&](const std::string& uid) { return !uids.contains(uid); });
}

void Inventory::mark_evicted(const cluster::Pod& pod) {
  Shelf& shelf = shelves_->of("Pod");
  const cluster::Pod* found = latest_of(pod, shelf);
  if (found == nullptr) return;
  cluster::Pod latest = *found;
  latest.is_terminating = latest.was_evicted = true;
  shelves_->evicted.insert(pod.uid);
  shelve(shelf, std::move(latest));
}

bool Inventory::still_holds(const cluster::Pod& pod) const {
  // Equal parts are shared, so their addresses can be compared.
  const auto parts = [](const cluster::Pod& each) {
    return std::tie(each.labels, each.placement, each.spec, each.status, each.is_terminating, each.is_unreadable);
  };
  const cluster::Pod* latest = latest_of(pod, shelves_->of("Pod"));
  return latest != nullptr && parts(*latest) == parts(pod);
}

bool Inventory::still_holds(const cluster::Node& node) const {
  const auto parts = [](const cluster::Node& each) {
    return std::tie(each.labels, each.taints, each.cordoned, each.ready);
  };
  const cluster::Node* latest = latest_of(node, shelves_->of("Node"));
  return latest != nullptr && parts(*latest) == parts(node);
}

cluster::Snapshot Inventory::snapshot(UnixSeconds now) const {
  return {now,
          all_on<cluster::Node>(shelves_->of("Node")),
          all_on<cluster::Pod>(shelves_->of("Pod")),
          all_on<cluster::Budget>(shelves_->of("PodDisruptionBudget")),
          all_on<cluster::Namespace>(shelves_->of("Namespace")),
          all_on<cluster::Claim>(shelves_->of("PersistentVolumeClaim")),
          all_on<cluster::PriorityClass>(shelves_->of("PriorityClass")),
          all_on<cluster::Report>(shelves_->of("NodeReport")),
          shelves_->measurements};
}

}  // namespace sublet::descheduler
