#include "descheduler/plan/destinations.h"

#include <algorithm>
#include <numeric>

#include "base/text.h"

namespace sublet::descheduler {
namespace {

Units held(const NodeState& node, std::size_t resource) {
  return node.load[resource] + node.leaving[resource] + node.arriving[resource];
}

double fullness_of(const NodeState& node) {
  double sum = 0;
  for (const std::size_t resource : {kCpu, kMemory, kPods}) {
    sum += static_cast<double>(held(node, resource).count) /
           static_cast<double>(std::max<std::int64_t>(node.allocatable[resource].count, 1));
  }
  return sum;
}

// The first resource of which the node has too little.
std::optional<std::size_t> shortage(const NodeState& node, const Shape& pod) {
  for (const auto& [resource, amount] : pod.requests) {
    if (resource >= node.allocatable.size() || held(node, resource) + amount > node.allocatable[resource]) {
      return resource;
    }
  }
  return std::nullopt;
}

bool is_forbidden(const NodeState& node, const auto& forbidden) {
  return std::ranges::any_of(forbidden, [&](const auto& term) {
    const std::size_t domain = term.first->of_node[node.index];
    return domain != Domains::kNone && term.second[domain];
  });
}

}  // namespace

Destinations::Destinations(ClusterIndex& cluster_index)
    : cluster_index_(cluster_index), order_(cluster_index.nodes.size()) {
  std::ranges::transform(cluster_index.nodes, std::back_inserter(fullness_), fullness_of);
  std::iota(order_.begin(), order_.end(), 0);
  std::ranges::sort(order_, {}, [&](std::uint32_t index) { return std::pair(fullness_[index], index); });
}

Destinations::Forbidden Destinations::forbidden_to(const PodState& pod) {
  Forbidden forbidden;
  for (const cluster::AntiAffinity& term : pod.pod->spec->anti_affinities) {
    const Domains& domains = cluster_index_.domains(term.topology_key);
    std::vector<bool> taken(domains.names.size());
    for (const PodState* other : cluster_index_.matching(term)) {
      const NodeState* node = other->stays() ? other->node : other->destination;
      if (other == &pod || node == nullptr) continue;
      if (const std::size_t domain = domains.of_node[node->index]; domain != Domains::kNone) taken[domain] = true;
    }
    forbidden.emplace_back(&domains, std::move(taken));
  }
  return forbidden;
}

NodeState* Destinations::find(const PodState& pod, const NodeTest& suits) {
  const std::vector<bool>& open = cluster_index_.reach(*pod.pod->placement).open;
  const Forbidden forbidden = forbidden_to(pod);
  for (const std::uint32_t index : order_) {
    if (!open[index]) continue;
    NodeState& node = cluster_index_.nodes[index];
    if (&node != pod.node && suits(node) && !is_forbidden(node, forbidden) && !shortage(node, *pod.shape)) return &node;
  }
  return nullptr;
}

std::string Destinations::why_none(const PodState& pod, const NodeTest& suits) {
  const Reach& reach = cluster_index_.reach(*pod.pod->placement);
  const Forbidden forbidden = forbidden_to(pod);
  std::map<std::string, std::int64_t> counts;
  for (const NodeState& node : cluster_index_.nodes) {
    if (&node == pod.node) continue;
    const auto lacking = shortage(node, *pod.shape);
    if (node.node->cordoned) {
      ++counts["cordoned"];
    } else if (!reach.selected[node.index]) {
      ++counts["outside its selector or affinity"];
    } else if (!reach.tolerated[node.index]) {
      ++counts["with a taint that it does not tolerate"];
    } else if (is_forbidden(node, forbidden)) {
      ++counts["against its anti-affinity"];
    } else if (lacking) {
      const bool is_offered = *lacking < node.allocatable.size();
      ++counts[fmt::format("short of {}",
                           is_offered ? cluster_index_.resource_name(*lacking) : "a resource that no node has")];
    } else if (!suits(node)) {
      ++counts["no better for this strategy, or outside the evictor's nodeSelector"];
    }
  }
  return join(counts, ", ", [](const auto& each) { return fmt::format("{} {}", each.second, each.first); });
}

void Destinations::reorder(const NodeState& node) {
  const auto key = [&](std::uint32_t index) { return std::pair(fullness_[index], index); };
  const auto index = static_cast<std::uint32_t>(node.index);
  order_.erase(std::ranges::lower_bound(order_, key(index), {}, key));
  fullness_[index] = fullness_of(node);
  order_.insert(std::ranges::lower_bound(order_, key(index), {}, key), index);
}

}  // namespace sublet::descheduler
