#include "descheduler/plan/cluster_index.h"

#include <algorithm>

namespace sublet::descheduler {
namespace {

void add_to(std::vector<Units>& account, const Shape& shape, std::int64_t times = 1) {
  for (const auto& [resource, amount] : shape.requests) {
    if (resource < account.size()) account[resource] += amount * times;
  }
}

void count_for(OwnerState& owner, const cluster::Pod& pod) {
  ++owner.pods;
  if (!pod.status->is_active) return;
  ++(pod.is_terminating ? owner.terminating : owner.replicas);
  if (!pod.is_terminating && pod.status->is_ready) ++owner.ready;
}

}  // namespace

Units Shape::request(std::size_t resource) const {
  const auto found = std::ranges::find(requests, resource, &std::pair<std::size_t, Units>::first);
  return found != requests.end() ? found->second : Units{};
}

ClusterIndex::ClusterIndex(const cluster::Snapshot& source) : snapshot(source) {
  for (const auto& node : snapshot.nodes) {
    if (!node->ready) continue;
    nodes.push_back({.node = node.get(), .index = nodes.size()});
    for (const auto& [name, amount] : node->allocatable) {
      if (!resource(name)) resources_.emplace_back(name);
    }
  }
  for (NodeState& state : nodes) {
    state.load.resize(resources_.size());
    state.allocatable = state.leaving = state.arriving = state.load;
    for (const auto& [name, amount] : state.node->allocatable) state.allocatable[*resource(name)] = amount;
  }
  place_pods();
}

void ClusterIndex::place_pods() {
  std::unordered_map<std::string_view, NodeState*> by_name;
  for (NodeState& state : nodes) by_name.emplace(state.node->name, &state);
  pods.reserve(snapshot.pods.size());
  Space* space = nullptr;
  for (const auto& pod : snapshot.pods) {
    PodState& state = pods.emplace_back(PodState{pod.get(), &shape_of(*pod->spec)});
    if (space == nullptr || space->pods.front().pod->space != pod->space) space = &spaces_[pod->space];
    space->pods = {&state - space->pods.size(), space->pods.size() + 1};
    for (OwnerState* owner : state.shape->owners) count_for(*owner, *pod);
    const auto node = by_name.find(pod->node);
    if (node == by_name.end()) continue;
    state.node = node->second;
    state.node->pods.push_back(&state);
    if (pod->status->is_active) add_to(state.stays() ? state.node->load : state.node->leaving, *state.shape);
  }
}

std::optional<std::size_t> ClusterIndex::resource(std::string_view name) const {
  const auto found = std::ranges::find(resources_, name);
  return found != resources_.end() ? std::optional<std::size_t>(found - resources_.begin()) : std::nullopt;
}

const Shape& ClusterIndex::shape_of(const cluster::Template& spec) {
  const auto [entry, is_new] = shapes_.try_emplace(&spec);
  Shape& shape = entry->second;
  if (!is_new) return shape;
  shape.requests.emplace_back(kPods, Units{1});
  for (const auto& [name, amount] : spec.requests) {
    // What no node offers gets a number past their accounts.
    if (amount > Units{}) shape.requests.emplace_back(resource(name).value_or(resources_.size()), amount);
  }
  for (const cluster::Owner& owner : spec.owners) {
    const std::string id = owner.uid.empty() ? spec.space + '/' + owner.kind + '/' + owner.name : owner.uid;
    shape.owners.push_back(&owners_.try_emplace(id, OwnerState{id}).first->second);
  }
  return shape;
}

PodState* ClusterIndex::find(const PodName& name) {
  const auto key = [](const PodState& state) { return std::tie(state.pod->space, state.pod->name); };
  const auto found = std::ranges::lower_bound(pods, std::tie(name.space, name.name), {}, key);
  return found != pods.end() && key(*found) == std::tie(name.space, name.name) ? &*found : nullptr;
}

const OwnerState* ClusterIndex::owner(const std::string& id) const {
  const auto found = owners_.find(id);
  return found != owners_.end() ? &found->second : nullptr;
}

const Reach& ClusterIndex::reach(const cluster::Placement& placement) {
  const auto [entry, is_new] = reaches_.try_emplace(&placement);
  Reach& reach = entry->second;
  for (const NodeState& state : is_new ? nodes : std::span<NodeState>()) {
    reach.selected.push_back(selects(placement, state.node->name, state.node->labels));
    reach.tolerated.push_back(tolerates(placement, state.node->taints));
    reach.open.push_back(reach.selected.back() && reach.tolerated.back() && !state.node->cordoned);
  }
  return reach;
}

const Domains& ClusterIndex::domains(const std::string& topology_key) {
  const auto [entry, is_new] = domains_.try_emplace(topology_key);
  Domains& domains = entry->second;
  if (!is_new) return domains;
  std::map<std::string_view, std::vector<std::size_t>> members;
  for (const NodeState& state : nodes) {
    if (const std::string* value = find_label(state.node->labels, topology_key)) members[*value].push_back(state.index);
  }
  domains.of_node.resize(nodes.size(), Domains::kNone);
  for (const auto& [name, indices] : members) {
    for (const std::size_t index : indices) domains.of_node[index] = domains.names.size();
    domains.names.push_back(name);
  }
  return domains;
}

void ClusterIndex::index_labels(Space& space) {
  std::unordered_map<const Labels*, std::size_t> numbers;
  for (PodState& state : space.pods) {
    if (!state.pod->status->is_active) continue;
    const auto [entry, is_new] = numbers.try_emplace(state.pod->labels.get(), space.groups.size());
    if (is_new) {
      space.groups.push_back({entry->first});
      for (const auto& [key, value] : *entry->first) space.groups_with[{key, value}].push_back(entry->second);
    }
    space.groups[entry->second].pods.push_back(&state);
  }
}

std::vector<PodState*> ClusterIndex::matching(std::string_view space_name, const Selector& selector) {
  const auto found = spaces_.find(space_name);
  if (found == spaces_.end()) return {};
  Space& space = found->second;
  if (space.groups.empty()) index_labels(space);

  const std::vector<std::size_t>* fewest = nullptr;
  for (const Selector::Requirement& wanted : selector.requirements) {
    if (wanted.negated || wanted.values.size() != 1) continue;
    const auto holders = space.groups_with.find({wanted.key, wanted.values.front()});
    if (holders == space.groups_with.end()) return {};
    if (fewest == nullptr || holders->second.size() < fewest->size()) fewest = &holders->second;
  }
  std::vector<PodState*> matches;
  for (std::size_t at = 0; at < (fewest != nullptr ? fewest->size() : space.groups.size()); ++at) {
    const Labelled& group = space.groups[fewest != nullptr ? (*fewest)[at] : at];
    if (selector.matches(*group.labels)) matches.insert(matches.end(), group.pods.begin(), group.pods.end());
  }
  return matches;
}

const std::vector<PodState*>& ClusterIndex::matching(const cluster::AntiAffinity& term) {
  const auto [entry, is_new] = by_term_.try_emplace(term);
  if (!is_new) return entry->second;
  std::vector<std::string_view> names(term.namespaces.begin(), term.namespaces.end());
  if (term.namespace_selector) {
    for (const auto& [name, space] : spaces_) {
      const cluster::Namespace* object = cluster::find(snapshot.namespaces, "", name);
      const bool is_selected = term.namespace_selector->matches(object != nullptr ? object->labels : Labels{});
      if (is_selected && std::ranges::count(term.namespaces, name) == 0) names.push_back(name);
    }
  }
  for (const std::string_view name : names)
    std::ranges::copy(matching(name, term.pods), std::back_inserter(entry->second));
  return entry->second;
}

void ClusterIndex::remove(PodState& pod, NodeState* destination) {
  if (pod.stays()) {
    add_to(pod.node->load, *pod.shape, -1);
    add_to(pod.node->leaving, *pod.shape);
    pod.destination = destination;
    if (destination != nullptr) add_to(destination->arriving, *pod.shape);
  }
  pod.is_victim = true;
}

bool goes_before(const PodState* a, const PodState* b) {
  const auto key = [](const PodState* state) {
    const cluster::Template& spec = *state->pod->spec;
    // Pods lie in the order of their names, so their addresses end it.
    return std::tuple(spec.priority, spec.qos_class != QosClass::best_effort, spec.qos_class == QosClass::guaranteed,
                      spec.annotations.prefer_no_eviction, state);
  };
  return key(a) < key(b);
}

}  // namespace sublet::descheduler
