#include "descheduler/plan/strategies/pod_states.h"

namespace sublet::descheduler {

struct FailedPods {
  std::int64_t least_seconds = 3600;
  Names reasons;
  std::vector<std::int64_t> exit_codes;
  Names excluded_owner_kinds;
  Containers containers;

  void read(Arguments& arguments) {
    arguments.read_scope();
    set_if_given(least_seconds, read_count(arguments["minPodLifetimeSeconds"]));
    reasons = read_texts(arguments["reasons"]);
    if (lists(reasons, "")) arguments["reasons"].fault("one is empty; remove it");
    exit_codes = read_exit_codes(arguments["exitCodes"]);
    excluded_owner_kinds = read_texts(arguments["excludeOwnerKinds"]);
    containers.init = read_flag(arguments["includingInitContainers"]);
  }

  void run(StrategyContext& context) const {
    const auto listed_reason = [&](const cluster::Pod& pod) {
      return lists(reasons, pod.status->reason) ? &pod.status->reason : containers.reason(pod, reasons);
    };
    const auto has_failed = [&](const PodState& state) {
      const cluster::Pod& pod = *state.pod;
      if (pod.status->phase != "Failed") return context.spare(state, "it has not failed");
      bool is_due = true;
      if (age_of(pod, context.now) < least_seconds)
        is_due = context.spare(state, "it is {}s old, under minPodLifetimeSeconds", age_of(pod, context.now));
      if (has_owner_of(pod, excluded_owner_kinds)) is_due = context.spare(state, "its owner's kind is excluded");
      if (!reasons.empty() && listed_reason(pod) == nullptr)
        is_due = context.spare(state, "it failed for none of the reasons");
      if (!exit_codes.empty() && !containers.exit_code(pod, exit_codes))
        is_due = context.spare(state, "no container ended with one of the exitCodes");
      return is_due;
    };
    for (PodState* pod : context.candidates_if(has_failed)) {
      const std::string* reason = listed_reason(*pod->pod);
      context.evict(*pod, [&] { return reason != nullptr ? "it has failed: " + *reason : "it has failed"; });
    }
  }
};

template void read_strategy<FailedPods>(Arguments);

}  // namespace sublet::descheduler
