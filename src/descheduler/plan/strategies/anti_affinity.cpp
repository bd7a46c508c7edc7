#include <algorithm>

#include "descheduler/plan/strategies/strategy.h"

namespace sublet::descheduler {
namespace {

// The pods that each term names, by where they are, so that a large workload costs no more for each pod than a small
// one.
class Neighbours {
 public:
  explicit Neighbours(StrategyContext& context) : context_(context) {}

  // Null when the pod has no conflict.
  const PodState* unwanted_by(const PodState& pod) {
    for (const cluster::AntiAffinity& term : pod.pod->spec->anti_affinities) {
      const auto [entry, is_new] = places_.try_emplace(&context_.cluster_index.matching(term));
      Places& places = entry->second;
      if (is_new) locate(term, places);
      const auto place = [](const auto& entry_of_pod) { return entry_of_pod.first; };
      for (const auto& [where, other] :
           std::ranges::equal_range(places.pods, place_of(pod, *places.domains), {}, place)) {
        if (other != &pod && other->stays()) return other;
      }
    }
    return nullptr;
  }

 private:
  struct Places {
    const Domains* domains = nullptr;
    std::vector<std::pair<std::size_t, const PodState*>> pods;
  };

  // A node without the label is a place of its own.
  static std::size_t place_of(const PodState& pod, const Domains& domains) {
    const std::size_t domain = domains.of_node[pod.node->index];
    return domain != Domains::kNone ? domain : domains.names.size() + pod.node->index;
  }

  void locate(const cluster::AntiAffinity& term, Places& places) {
    places.domains = &context_.cluster_index.domains(term.topology_key);
    for (const PodState* other : context_.cluster_index.matching(term)) {
      if (context_.sees(other->node)) places.pods.emplace_back(place_of(*other, *places.domains), other);
    }
    std::ranges::sort(places.pods);
  }

  StrategyContext& context_;
  std::unordered_map<const std::vector<PodState*>*, Places> places_;
};

}  // namespace

struct PodAntiAffinity {
  static void read(Arguments& arguments) { arguments.read_scope(); }

  static void run(StrategyContext& context) {
    Neighbours neighbours(context);
    const auto is_in_conflict = [&](const PodState& pod) {
      return (pod.stays() && neighbours.unwanted_by(pod) != nullptr) ||
             context.spare(pod, "it is beside no pod that its anti-affinity names");
    };
    for (PodState* pod : context.candidates_if(is_in_conflict)) {
      if (!is_in_conflict(*pod)) continue;  // The other has gone first.
      const cluster::Pod& other = *neighbours.unwanted_by(*pod)->pod;
      context.evict(*pod, [&] {
        return fmt::format("its anti-affinity names {}/{}, on {}", other.space, other.name, other.node);
      });
    }
  }
};

template void read_strategy<PodAntiAffinity>(Arguments);

}  // namespace sublet::descheduler
