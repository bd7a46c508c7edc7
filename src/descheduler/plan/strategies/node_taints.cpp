#include "descheduler/plan/strategies/strategy.h"

namespace sublet::descheduler {

struct NodeTaints {
  bool with_prefer_no_schedule = false;
  NameFilter listed;  // Each is "key" or "key=value".

  void read(Arguments& arguments) {
    arguments.read_scope();
    with_prefer_no_schedule = read_flag(arguments["includePreferNoSchedule"]);
    listed = {read_texts(arguments["includedTaints"]), read_texts(arguments["excludedTaints"])};
    if (!listed.include.empty() && !listed.exclude.empty())
      arguments.field.fault("give includedTaints or excludedTaints, not both");
    // An empty list includes no taint, and no taint has an empty key.
    if (arguments["includedTaints"] && listed.include.empty()) listed.include = {""};
  }

  static std::string spelling_of(const cluster::Taint& taint) {
    return taint.value.empty() ? taint.key : taint.key + '=' + taint.value;
  }

  [[nodiscard]] bool counts(const cluster::Taint& taint) const {
    if (taint.effect != "NoSchedule" && (taint.effect != "PreferNoSchedule" || !with_prefer_no_schedule)) return false;
    const auto is_in = [&](const Names& list) { return lists(list, taint.key) || lists(list, spelling_of(taint)); };
    return listed.include.empty() ? !is_in(listed.exclude) : is_in(listed.include);
  }

  void run(StrategyContext& context) const {
    std::vector<std::vector<const cluster::Taint*>> taints(context.cluster_index.nodes.size());
    for (const NodeState* node : context.nodes) {
      for (const cluster::Taint& taint : node->node->taints) {
        if (counts(taint)) taints[node->index].push_back(&taint);
      }
    }
    const auto untolerated = [&](const PodState& pod) -> const cluster::Taint* {
      for (const cluster::Taint* taint : taints[pod.node->index]) {
        if (!tolerates(*pod.pod->placement, *taint)) return taint;
      }
      return nullptr;
    };
    const auto breaks_a_taint = [&](const PodState& pod) {
      return (untolerated(pod) != nullptr && pod.stays()) || context.spare(pod, "it breaks no taint that counts");
    };
    for (PodState* pod : context.candidates_if(breaks_a_taint)) {
      const cluster::Taint& taint = *untolerated(*pod);
      context.evict(*pod, [&] {
        return fmt::format("it does not tolerate the taint {}:{} of {}", spelling_of(taint), taint.effect,
                           pod->pod->node);
      });
    }
  }
};

template void read_strategy<NodeTaints>(Arguments);

}  // namespace sublet::descheduler
