#include <algorithm>

#include "base/text.h"
#include "descheduler/plan/strategies/pod_states.h"

namespace sublet::descheduler {

struct PodLifeTime {
  struct Condition : cluster::Status::Condition {
    Limit least_seconds;
  };

  Limit longest_seconds;
  Names states;
  std::vector<Condition> conditions;
  std::vector<std::int64_t> exit_codes;
  NameFilter owner_kinds;
  Containers containers;

  void read(Arguments& arguments) {
    arguments.read_scope();
    longest_seconds = read_count(arguments["maxPodLifeTimeSeconds"]);
    states = read_choices(arguments["states"], {"Running",
                                                "Pending",
                                                "Succeeded",
                                                "Failed",
                                                "Unknown",
                                                "NodeAffinity",
                                                "NodeLost",
                                                "Shutdown",
                                                "UnexpectedAdmissionError",
                                                "PodInitializing",
                                                "ContainerCreating",
                                                "ImagePullBackOff",
                                                "CrashLoopBackOff",
                                                "CreateContainerConfigError",
                                                "ErrImagePull",
                                                "CreateContainerError",
                                                "InvalidImageName",
                                                "OOMKilled",
                                                "Error",
                                                "Completed",
                                                "DeadlineExceeded",
                                                "Evicted",
                                                "ContainerCannotRun",
                                                "StartError"});
    for (const Field& item : arguments["conditions"].items()) {
      item.allow_only({"type", "status", "reason", "minTimeSinceLastTransitionSeconds"});
      const Condition given{{text_of(item["type"]), text_of(item["status"]), text_of(item["reason"])},
                            read_count(item["minTimeSinceLastTransitionSeconds"])};
      if (given == cluster::Status::Condition{} && !given.least_seconds)
        item.fault("it would match every pod; give a type, status or reason");
      conditions.push_back(given);
    }
    exit_codes = read_exit_codes(arguments["exitCodes"]);
    owner_kinds = read_name_filter(arguments["ownerKinds"]);
    containers = {read_flag(arguments["includingInitContainers"]),
                  read_flag(arguments["includingEphemeralContainers"])};
    if (!arguments["maxPodLifeTimeSeconds"] && arguments["states"].items().empty() && conditions.empty() &&
        exit_codes.empty()) {
      arguments.field.fault("it would match every pod; give maxPodLifeTimeSeconds, states, conditions or exitCodes");
    }
  }

  [[nodiscard]] const std::string* listed_state(const cluster::Pod& pod) const {
    if (lists(states, pod.status->phase)) return &pod.status->phase;
    return lists(states, pod.status->reason) ? &pod.status->reason : containers.reason(pod, states);
  }

  [[nodiscard]] const cluster::Status::Condition* listed_condition(const cluster::Pod& pod, UnixSeconds now) const {
    const auto agrees = [](const std::string& wanted, const std::string& found) {
      return wanted.empty() || wanted == found;
    };
    for (const Condition& wanted : conditions) {
      for (std::size_t at = 0; at < pod.transitions.size(); ++at) {
        const cluster::Status::Condition& found = pod.status->conditions[at];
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

  [[nodiscard]] std::string reason_for(const cluster::Pod& pod, UnixSeconds now) const {
    std::vector<std::string> parts;
    if (longest_seconds)
      parts.push_back(fmt::format("is {}s old, over the maximum of {}s", age_of(pod, now), *longest_seconds));
    if (const std::string* state = listed_state(pod)) parts.push_back("is in the state " + *state);
    if (const auto* condition = listed_condition(pod, now))
      parts.push_back(fmt::format("has the condition {}={}", condition->type, condition->status));
    if (const auto code = containers.exit_code(pod, exit_codes))
      parts.push_back(fmt::format("has a container that exited with {}", *code));
    return "it " + join(parts, ", and ");
  }

  void run(StrategyContext& context) const {
    std::vector<PodState*> pods = context.candidates_if([&](const PodState& state) {
      const cluster::Pod& pod = *state.pod;
      bool is_due = true;
      if (longest_seconds && age_of(pod, context.now) <= *longest_seconds)
        is_due = context.spare(state, "it is {}s old, within maxPodLifeTimeSeconds", age_of(pod, context.now));
      if (!states.empty() && listed_state(pod) == nullptr) is_due = context.spare(state, "it is in none of the states");
      if (!conditions.empty() && listed_condition(pod, context.now) == nullptr)
        is_due = context.spare(state, "it has none of the conditions");
      if (!exit_codes.empty() && !containers.exit_code(pod, exit_codes))
        is_due = context.spare(state, "no container ended with one of the exitCodes");
      if (owner_kinds.include.empty() ? has_owner_of(pod, owner_kinds.exclude)
                                      : !has_owner_of(pod, owner_kinds.include))
        is_due = context.spare(state, "ownerKinds leaves it out");
      return is_due;
    });
    std::ranges::stable_sort(pods, std::greater(), [&](const PodState* pod) { return age_of(*pod->pod, context.now); });
    for (PodState* pod : pods) context.evict(*pod, [&] { return reason_for(*pod->pod, context.now); });
  }
};

template void read_strategy<PodLifeTime>(Arguments);

}  // namespace sublet::descheduler
