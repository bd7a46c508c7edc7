#include "policy/settings/parts.h"

namespace sublet {
namespace {

constexpr int kMostSteps = 10;

void describe_step(const Schema<rollout::Step>& step) {
  step.field("percent", &rollout::Step::share, percent(0.01, 100).required("percent: 10%"),
             "The share of the pods or nodes that have the change, including those of the step before.");
  step.field("hold", &rollout::Step::hold, duration(168h).required("hold: 10m"), "The least time that this step lasts");
}

void check_steps(const Field& field, const std::vector<rollout::Step>& steps) {
  const std::vector<Field> items = field.items();
  for (std::size_t at = 1; at < steps.size(); ++at) {
    if (const BasisPoints share = steps[at].share; share > 0_pct && share <= steps[at - 1].share) {
      items[at]["percent"].fault(fmt::format("{} is no more than the step before; raise it", share));
    }
  }
  if (steps.empty() || steps.size() > kMostSteps) field.fault(fmt::format("give from 1 to {} steps", kMostSteps));
}

void describe_rollout_rules(const Schema<rollout::Rules>& rules) {
  using rollout::Rules;
  using enum rollout::Unit;
  rules.field("by", &Rules::by, words<rollout::Unit>({{"pods", pods}, {"nodes", nodes}}),
              "Whether a step's percent is of pods or of nodes. The default is {default}, but only changes to CPU "
              "burst and memory QoS can go by pods. Any other change goes by nodes, and so does a new policy, unless "
              "another policy already covers every node.");
  // The reader rounds up to a hundredth, so closer shares would be equal.
  const CelRule rising{fmt::format("self.exists(step, !{}) || [1, 2, 3, 4, 5, 6, 7, 8, 9].all(at, at >= size(self) || "
                                   "{} - {} > 0.00999999)",
                                   cel_is_percent("step.percent"), cel_percent_of("self[at].percent"),
                                   cel_percent_of("self[at - 1].percent")),
                       "each step's percent must be above the one before"};
  const auto steps = list(object(describe_step)).with("minItems", 1).with("maxItems", kMostSteps).with(rising);
  rules.field("steps", &Rules::steps, steps.checked(check_steps).required("steps: [{percent: 10%, hold: 10m}]"),
              "From 1 to 10 steps, each with a higher percent. After the last, the change is in force everywhere.");
  rules.field("tolerance", &Rules::tolerance, percent(1, 1000),
              "How much worse the canary may do than the rest. At 25%, if the rest waits twice as much as before, the "
              "canary may wait 2.5 times as much.");
  const auto ignore = [](Rules& read, const std::vector<std::size_t>& signals) {
    for (const std::size_t signal : signals) read.ignored.at(signal) = true;
  };
  rules.field(
      "ignore", ignore, list(enum_named<std::size_t>(rollout::kSignalNames).required("evictions")),
      "Signals that are shown but not judged. Ignoring `plainHarm` also stops nodes from rolling back by themselves.");
}

}  // namespace

void describe_rollout(const Schema<PolicyObject>& spec) {
  spec.field("rollout", &PolicyObject::steps, object(describe_rollout_rules), Scope::cluster_node,
             "Tries each change of this policy's settings on a growing share of the cluster, and rolls it back if that "
             "share does worse than the rest. A change to the selectors, `priority`, `exempt` or `drain` still acts at "
             "once. It needs the controller. You can add it to an existing policy once `kubectl get qospolicies` shows "
             "a phase for that policy.");
}

}  // namespace sublet
