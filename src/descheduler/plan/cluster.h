#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/time.h"
#include "base/units.h"
#include "model/pod.h"
#include "model/scheduling.h"

// A whole cluster, as the descheduler sees it. Replicas share all that they have in common, so a pod costs little.
namespace sublet::descheduler::cluster {

using scheduling::Placement;
using scheduling::Taint;

template <class T>
using Shared = std::shared_ptr<const T>;

// Millicores of "cpu", and whole units of any other resource.
using Units = Amount<struct ResourceUnit>;
using Amounts = std::map<std::string, Units>;

struct Object {
  std::string space;  // The namespace, where it has one.
  std::string name;
  std::string uid;

  [[nodiscard]] PodName full_name() const { return {space, name}; }
};

struct Node : Object {
  Labels labels;
  std::vector<Taint> taints;
  Amounts allocatable;
  bool cordoned = false;
  bool ready = true;
};

// A required term of pod anti-affinity.
struct AntiAffinity {
  Selector pods;
  std::vector<std::string> namespaces;  // The pod's own, if it gave neither these nor a selector.
  std::optional<Selector> namespace_selector;
  std::string topology_key;

  friend auto operator<=>(const AntiAffinity&, const AntiAffinity&) = default;
};

struct Spread {
  Selector pods;  // With the values of matchLabelKeys.
  std::string topology_key;
  std::int64_t max_skew = 1;
  bool is_hard = true;
  bool honours_affinity = true;
  bool honours_taints = false;

  friend auto operator<=>(const Spread&, const Spread&) = default;
};

struct Owner {
  std::string kind;
  std::string name;
  std::string uid;

  friend auto operator<=>(const Owner&, const Owner&) = default;
};

// What a pod's annotations say.
struct Annotations {
  bool is_mirror = false;
  bool is_static = false;
  bool evict = false;
  bool prefer_no_eviction = false;
  bool request_evict_only = false;
  bool eviction_in_progress = false;
  std::int64_t deletion_cost = 0;
  std::int64_t eviction_cost = 0;

  friend auto operator<=>(const Annotations&, const Annotations&) = default;
};

struct Template {
  std::string space;
  std::vector<Owner> owners;        // The controller first.
  std::vector<std::string> images;  // Sorted.
  Amounts requests;                 // As the scheduler counts them.
  QosClass qos_class = QosClass::best_effort;
  std::optional<std::int64_t> priority;
  bool has_local_storage = false;
  bool has_resource_claims = false;
  Annotations annotations;
  std::vector<AntiAffinity> anti_affinities;
  std::vector<Spread> spreads;

  friend auto operator<=>(const Template&, const Template&) = default;
};

enum class ContainerKind : std::uint8_t { regular, init, ephemeral };

struct Status {
  // A container that is waiting or has ended.
  struct Container {
    ContainerKind kind{};
    std::string reason;
    std::optional<std::int64_t> exit_code;  // Only when it has ended.

    friend auto operator<=>(const Container&, const Container&) = default;
  };
  struct Condition {
    std::string type;
    std::string status;
    std::string reason;

    friend auto operator<=>(const Condition&, const Condition&) = default;
  };

  std::string phase;
  std::string reason;
  std::vector<Container> containers;
  std::vector<Condition> conditions;
  bool is_active = true;  // Neither Succeeded nor Failed.
  bool is_ready = false;

  friend auto operator<=>(const Status&, const Status&) = default;
};

struct Pod : Object {
  std::string node;
  Shared<Labels> labels;
  Shared<Placement> placement;
  Shared<Template> spec;
  Shared<Status> status;
  std::vector<std::string> claims;
  std::vector<std::optional<UnixSeconds>> transitions;  // One for each of the status's conditions.
  std::optional<UnixSeconds> created;
  std::optional<UnixSeconds> started;
  std::int64_t restarts = 0;
  std::int64_t init_restarts = 0;
  bool is_terminating = false;
  bool was_evicted = false;    // That is why it is terminating.
  bool is_unreadable = false;  // Some field could not be read, so it is never a victim.
};

struct Budget : Object {
  std::optional<Selector> pods;
  bool is_current = false;  // Its status is that of its latest spec.
  bool lets_unready_go = false;
  std::int64_t disruptions_allowed = 0;
  std::int64_t current_healthy = 0;
  std::int64_t desired_healthy = 0;
};

struct Namespace : Object {
  Labels labels;
};

struct Claim : Object {
  std::string storage_class;
};

struct PriorityClass : Object {
  std::int64_t value = 0;
};

struct Use {
  Units cpu;
  Units memory;
};

// The usage in a NodeReport.
struct Report : Object {
  std::optional<UnixSeconds> time;
  Use node;
  std::map<PodName, Use> pods;
};

// From metrics.k8s.io and Prometheus.
struct Measurements {
  std::map<std::string, Use> nodes;
  std::map<PodName, Use> pods;
  std::map<std::string, std::map<std::string, double>> queries;  // For each query, each node's value from 0 to 1.
};

// Each list is sorted by namespace and name.
struct Snapshot {
  UnixSeconds now = 0;
  std::vector<Shared<Node>> nodes;
  std::vector<Shared<Pod>> pods;
  std::vector<Shared<Budget>> budgets;
  std::vector<Shared<Namespace>> namespaces;
  std::vector<Shared<Claim>> claims;
  std::vector<Shared<PriorityClass>> priority_classes;
  std::vector<Shared<Report>> reports;
  Measurements measurements;
  bool steady = false;  // It came from files, and is taken to have lasted.
};

// Null when the sorted `objects` hold none of that name.
template <class T>
const T* find(const std::vector<Shared<T>>& objects, std::string_view space, std::string_view name) {
  const auto key = [](const Shared<T>& object) {
    return std::pair<std::string_view, std::string_view>(object->space, object->name);
  };
  const auto found = std::ranges::lower_bound(objects, std::pair(space, name), {}, key);
  return found != objects.end() && key(*found) == std::pair(space, name) ? found->get() : nullptr;
}

}  // namespace sublet::descheduler::cluster
