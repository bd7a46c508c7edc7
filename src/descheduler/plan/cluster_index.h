#pragma once

#include <map>
#include <span>
#include <unordered_map>

#include "descheduler/plan/cluster.h"

namespace sublet::descheduler {

using cluster::Units;

// Resources are numbered, and these come first.
inline constexpr std::size_t kCpu = 0;
inline constexpr std::size_t kMemory = 1;
inline constexpr std::size_t kPods = 2;

struct PodState;

struct NodeState {
  const cluster::Node* node = nullptr;
  std::size_t index = 0;
  std::vector<PodState*> pods;
  // Each by resource.
  std::vector<Units> allocatable;
  std::vector<Units> load;     // The requests of the pods that stay.
  std::vector<Units> leaving;  // Evicted pods hold their room until they have gone.
  std::vector<Units> arriving;
};

// The pods of one controller.
struct OwnerState {
  std::string id;
  std::int64_t pods = 0;      // Of any phase.
  std::int64_t replicas = 0;  // Active, and not terminating.
  std::int64_t ready = 0;
  std::int64_t terminating = 0;
};

// What replicas share.
struct Shape {
  std::vector<std::pair<std::size_t, Units>> requests;  // With the pod's slot.
  std::vector<OwnerState*> owners;

  [[nodiscard]] Units request(std::size_t resource) const;
};

struct PodState {
  const cluster::Pod* pod = nullptr;
  const Shape* shape = nullptr;
  NodeState* node = nullptr;         // Null when it has none, or that is not Ready.
  NodeState* destination = nullptr;  // Where a victim has been charged.
  bool is_victim = false;

  // It is active, and has not been evicted.
  [[nodiscard]] bool stays() const { return !is_victim && !pod->was_evicted && pod->status->is_active; }
  // This cycle takes it, and its owner will make another.
  [[nodiscard]] bool is_replaced() const {
    return is_victim && !pod->is_terminating && pod->status->is_active && owner() != nullptr;
  }
  [[nodiscard]] OwnerState* owner() const { return shape->owners.empty() ? nullptr : shape->owners.front(); }
};

// Which nodes a placement admits.
struct Reach {
  std::vector<bool> selected;
  std::vector<bool> tolerated;
  std::vector<bool> open;  // Both, and not cordoned.
};

// The values that nodes have for one label, numbered in order.
struct Domains {
  static constexpr std::size_t kNone = SIZE_MAX;

  std::vector<std::string_view> names;
  std::vector<std::size_t> of_node;
};

// A snapshot, indexed for one cycle. Whatever is worked out for one pod is kept for its replicas.
class ClusterIndex {
 public:
  explicit ClusterIndex(const cluster::Snapshot& source);
  ClusterIndex(const ClusterIndex&) = delete;
  ClusterIndex& operator=(const ClusterIndex&) = delete;

  const cluster::Snapshot& snapshot;
  std::vector<NodeState> nodes;  // The Ready ones, by name.
  std::vector<PodState> pods;    // By namespace and name.

  [[nodiscard]] std::optional<std::size_t> resource(std::string_view name) const;
  [[nodiscard]] std::string_view resource_name(std::size_t resource) const { return resources_[resource]; }
  PodState* find(const PodName& name);
  [[nodiscard]] const OwnerState* owner(const std::string& id) const;

  const Reach& reach(const cluster::Placement& placement);
  const Domains& domains(const std::string& topology_key);
  // The active pods that a selector or a term names, in no stated order. Equal terms get the same list.
  std::vector<PodState*> matching(std::string_view space, const Selector& selector);
  const std::vector<PodState*>& matching(const cluster::AntiAffinity& term);

  // `destination` may be null.
  void remove(PodState& pod, NodeState* destination);

 private:
  struct Labelled {
    const Labels* labels;
    std::vector<PodState*> pods;
  };
  struct Space {
    std::span<PodState> pods;
    std::vector<Labelled> groups;
    std::map<std::pair<std::string_view, std::string_view>, std::vector<std::size_t>> groups_with;
  };

  const Shape& shape_of(const cluster::Template& spec);
  void place_pods();
  static void index_labels(Space& space);

  std::vector<std::string_view> resources_{"cpu", "memory", "pods"};
  std::unordered_map<const cluster::Template*, Shape> shapes_;
  std::unordered_map<std::string, OwnerState> owners_;
  std::map<std::string_view, Space> spaces_;
  std::unordered_map<const cluster::Placement*, Reach> reaches_;
  std::map<std::string, Domains> domains_;
  // By value, since the pods of many Jobs have one term and as many templates.
  std::map<cluster::AntiAffinity, std::vector<PodState*>> by_term_;
};

// The order in which pods go: by priority, QoS class and reluctance, then by namespace and name.
bool goes_before(const PodState* a, const PodState* b);

}  // namespace sublet::descheduler
