// The strategies that look at a pod alone: PodLifeTime, RemoveFailedPods and RemovePodsHavingTooManyRestarts.

#include <algorithm>

#include "base/text.h"
#include "descheduler/plan/strategies/strategies.h"

namespace sublet::descheduler {
namespace {

using cluster::ContainerKind;
using cluster::Status;

// Which containers count, beside the regular ones.
struct Containers {
  bool init = false;
  bool ephemeral = false;
  bool ended = true;

  [[nodiscard]] bool include(const Status::Halt& halt) const {
    if (halt.exit_code && !ended) return false;
    return halt.kind == ContainerKind::regular || (halt.kind == ContainerKind::init ? init : ephemeral);
  }
};

bool lists(const auto& list, const auto& value) { return std::ranges::find(list, value) != list.end(); }

// Null when no container has one of the `reasons`.
const std::string* container_reason(const Status& status, const Names& reasons, Containers containers) {
  const auto found = std::ranges::find_if(
      status.halts, [&](const Status::Halt& halt) { return containers.include(halt) && lists(reasons, halt.reason); });
  return found != status.halts.end() ? &found->reason : nullptr;
}

std::optional<std::int64_t> exit_code(const Status& status, const std::vector<std::int64_t>& codes, bool with_init) {
  const auto found = std::ranges::find_if(status.halts, [&](const Status::Halt& halt) {
    return Containers{with_init}.include(halt) && halt.exit_code && lists(codes, *halt.exit_code);
  });
  return found != status.halts.end() ? found->exit_code : std::nullopt;
}

const std::string* listed_state(const Status& status, const PodLifeTime& arguments) {
  if (lists(arguments.states, status.phase)) return &status.phase;
  if (lists(arguments.states, status.reason)) return &status.reason;
  return container_reason(status, arguments.states,
                          {arguments.with_init_containers, arguments.with_ephemeral_containers});
}

const Status::Condition* listed_condition(const cluster::Pod& pod, const PodLifeTime& arguments, UnixSeconds now) {
  const auto agrees = [](const std::string& wanted, const std::string& found) {
    return wanted.empty() || wanted == found;
  };
  for (const PodLifeTime::Condition& wanted : arguments.conditions) {
    for (std::size_t at = 0; at < pod.transitions.size(); ++at) {
      const Status::Condition& found = pod.status->conditions[at];
      const bool has_lasted =
          !wanted.least_seconds || (pod.transitions[at] && now - *pod.transitions[at] >= *wanted.least_seconds);
      if (has_lasted && agrees(wanted.type, found.type) && agrees(wanted.status, found.status) &&
          agrees(wanted.reason, found.reason)) {
        return &found;
      }
    }
  }
  return nullptr;
}

// A pod of unknown age is as new.
std::int64_t age_of(const cluster::Pod& pod, UnixSeconds now) { return now - pod.created.value_or(now); }

std::string lifetime_reason(const cluster::Pod& pod, const PodLifeTime& arguments, UnixSeconds now) {
  std::vector<std::string> parts;
  if (arguments.longest_seconds) {
    parts.push_back(fmt::format("is {}s old, over the maximum of {}s", age_of(pod, now), *arguments.longest_seconds));
  }
  if (const std::string* state = listed_state(*pod.status, arguments)) parts.push_back("is in the state " + *state);
  if (const Status::Condition* condition = listed_condition(pod, arguments, now)) {
    parts.push_back(fmt::format("has the condition {}={}", condition->type, condition->status));
  }
  if (const auto code = exit_code(*pod.status, arguments.exit_codes, arguments.with_init_containers)) {
    parts.push_back(fmt::format("has a container that exited with {}", *code));
  }
  return "it " + join(parts, ", and ");
}

}  // namespace

void run(const PodLifeTime& arguments, StrategyContext& context) {
  std::vector<PodState*> pods = suspects(context, [&](const PodState& state) {
    const cluster::Pod& pod = *state.pod;
    const NameFilter& kinds = arguments.owner_kinds;
    bool is_due = true;
    if (arguments.longest_seconds && age_of(pod, context.now) <= *arguments.longest_seconds) {
      is_due = context.spare(state, "it is {}s old, within maxPodLifeTimeSeconds", age_of(pod, context.now));
    }
    if (!arguments.states.empty() && listed_state(*pod.status, arguments) == nullptr) {
      is_due = context.spare(state, "it is in none of the states");
    }
    if (!arguments.conditions.empty() && listed_condition(pod, arguments, context.now) == nullptr) {
      is_due = context.spare(state, "it has none of the conditions");
    }
    if (!arguments.exit_codes.empty() &&
        !exit_code(*pod.status, arguments.exit_codes, arguments.with_init_containers)) {
      is_due = context.spare(state, "no container ended with one of the exitCodes");
    }
    if (kinds.include.empty() ? has_owner_of(pod, kinds.exclude) : !has_owner_of(pod, kinds.include)) {
      is_due = context.spare(state, "ownerKinds leaves it out");
    }
    return is_due;
  });
  std::ranges::stable_sort(pods, std::greater(), [&](const PodState* pod) { return age_of(*pod->pod, context.now); });
  for (PodState* pod : pods) context.evict(*pod, [&] { return lifetime_reason(*pod->pod, arguments, context.now); });
}

void run(const FailedPods& arguments, StrategyContext& context) {
  const auto listed_reason = [&](const Status& status) {
    return lists(arguments.reasons, status.reason)
               ? &status.reason
               : container_reason(status, arguments.reasons, {arguments.with_init_containers});
  };
  const auto has_failed = [&](const PodState& state) {
    const cluster::Pod& pod = *state.pod;
    if (pod.status->phase != "Failed") return context.spare(state, "it has not failed");
    bool is_due = true;
    if (age_of(pod, context.now) < arguments.least_seconds) {
      is_due = context.spare(state, "it is {}s old, under minPodLifetimeSeconds", age_of(pod, context.now));
    }
    if (has_owner_of(pod, arguments.excluded_owner_kinds))
      is_due = context.spare(state, "its owner's kind is excluded");
    if (!arguments.reasons.empty() && listed_reason(*pod.status) == nullptr) {
      is_due = context.spare(state, "it failed for none of the reasons");
    }
    if (!arguments.exit_codes.empty() &&
        !exit_code(*pod.status, arguments.exit_codes, arguments.with_init_containers)) {
      is_due = context.spare(state, "no container ended with one of the exitCodes");
    }
    return is_due;
  };
  for (PodState* pod : suspects(context, has_failed)) {
    const std::string* reason = listed_reason(*pod->pod->status);
    context.evict(*pod, [&] { return reason != nullptr ? "it has failed: " + *reason : "it has failed"; });
  }
}

void run(const TooManyRestarts& arguments, StrategyContext& context) {
  const auto restarts = [&](const PodState* state) {
    return state->pod->restarts + (arguments.with_init_containers ? state->pod->init_restarts : 0);
  };
  std::vector<PodState*> pods = suspects(context, [&](const PodState& state) {
    const Status& status = *state.pod->status;
    if (restarts(&state) < arguments.threshold) {
      return context.spare(state, "its {} restarts are under podRestartThreshold", restarts(&state));
    }
    const Containers waiting{.init = arguments.with_init_containers, .ended = false};
    return arguments.states.empty() || lists(arguments.states, status.phase) ||
           container_reason(status, arguments.states, waiting) != nullptr ||
           context.spare(state, "it is in none of the states");
  });
  std::ranges::stable_sort(pods, std::greater(), restarts);
  for (PodState* pod : pods) {
    context.evict(*pod, [&] {
      return fmt::format("it has restarted {} times; the threshold is {}", restarts(pod), arguments.threshold);
    });
  }
}

}  // namespace sublet::descheduler
