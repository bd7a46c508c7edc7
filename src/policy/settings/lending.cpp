#include "policy/settings/parts.h"

namespace sublet {
namespace {

// A list of words, each of which turns on a member. The others are turned off.
template <class Flags>
ValueKind<Flags> flags(const std::vector<std::pair<std::string_view, bool Flags::*>>& all) {
  const auto names = list(words<bool Flags::*>(all).required(all.front().first));
  const auto parse = [all, names](const Field& field) {
    const auto named = names.parse(field);
    Flags given;
    for (const auto& [name, flag] : all) given.*flag = std::ranges::count(*named, flag) > 0;
    return given;
  };
  const auto show = [all](const Flags& given) {
    std::vector<std::string> on;
    for (const auto& [name, flag] : all) {
      if (given.*flag) on.emplace_back(name);
    }
    return join(on, ", ");
  };
  return {parse, names.any->openapi, show};
}

}  // namespace

void describe_classes(const Schema<ClassSources>& spec) {
  const auto sources = flags<ClassSources>({{"request", &ClassSources::request},
                                            {"label", &ClassSources::class_label},
                                            {"koordinatorLabel", &ClassSources::qos_label},
                                            {"katalystAnnotation", &ClassSources::qos_annotation}});
  spec.section("classes", "Which pods are batch.")
      .field("by", std::identity{}, sources, Scope::cluster_node,
             "What can make a pod batch: a request of a lent resource, the label sublet.io/class, Koordinator's QoS "
             "label or Katalyst's QoS annotation. By default all four, in that order.");
}

void describe_lending(const Schema<LendingPolicy>& spec) {
  using enum Formula;
  using CpuRules = LendingRules<Millicores>;
  using MemoryRules = LendingRules<Bytes>;
  const auto lending = spec.section("lending", "How much is lent, and under which names.");
  lending.field("enabled", &LendingPolicy::enabled, boolean(),
                "When false, nothing is offered and what is lendable is not worked out.");

  const auto both = [cpu = lending.part(&LendingPolicy::cpu), memory = lending.part(&LendingPolicy::memory)](
                        const std::string& name, auto of_cpu, auto of_memory, const auto& cpu_kind,
                        const auto& memory_kind, std::string_view description) {
    cpu.field("cpu" + name, of_cpu, cpu_kind, fmt::format(fmt::runtime(description), "cpu"));
    memory.field("memory" + name, of_memory, memory_kind, fmt::format(fmt::runtime(description), "memory"));
  };
  const auto formula = words<Formula>(
      {{"forecast", forecast}, {"usage", usage}, {"request", request}, {"maxUsageRequest", max_usage_request}});
  both("Margin", &CpuRules::margin, &MemoryRules::margin, percent(), percent(),
       "The share of the node's {} that is never lent");
  both("Formula", &CpuRules::formula, &MemoryRules::formula, formula, formula,
       "What is set aside for all that is not batch: its forecast peak, its use, its requests, or for each pod the "
       "greater of those two.");
  both("Reserve", &CpuRules::reserve, &MemoryRules::reserve, cpu_amount(), memory_amount(),
       "An amount that is never lent, besides the margin.");
  both("Ceiling", &CpuRules::ceiling, &MemoryRules::ceiling, percent(), percent(),
       "The most that is lent, as a share of the node's {}.");
  both("EvictionFloor", &CpuRules::eviction_floor, &MemoryRules::eviction_floor, cpu_amount(), memory_amount(),
       "Eviction takes at least this much to be lendable. It is not offered.");

  lending.field("average", &LendingPolicy::average, duration(1h),
                "Use is the mean over this long, from 0s to 1h, under the formulas that make no forecast.");
  lending.field("warmUp", &LendingPolicy::warm_up, duration(24h),
                "The forecast counts a new service at its request for this long");
  lending.field(
      "batchBy", &LendingPolicy::by_koordinator_priority, words<bool>({{"class", false}, {"priorityBand", true}}),
      "Whose use may be lent: that of batch pods, or of pods in Koordinator's batch and free priority bands.");
  const auto names = flags<LentNames>({{"batch", &LentNames::batch}, {"reclaimed", &LentNames::reclaimed}});
  const auto refuse_empty = [](const Field& field, LentNames&) {
    if (field.tree().children.empty()) field.fault("empty; name one, or set enabled to false");
  };
  lending.field("resourceNames", &LendingPolicy::names, names.with("minItems", 1).checked(refuse_empty),
                "What the Node offers: {default}, the default, for kubernetes.io/batch-cpu and batch-memory, and "
                "reclaimed for Katalyst's reclaimed_millicpu and reclaimed_memory.");
}

void describe_kept_requests(const Schema<PodRule>& spec) {
  spec.field("lending.keepRequests", &PodRule::keeps_requests, boolean().by_default(false), Scope::pods,
             "For some pods. What they request is never lent, however little of it they use.");
}

}  // namespace sublet
