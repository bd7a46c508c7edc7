#include "policy/settings/parts.h"

namespace sublet {
namespace {

struct MemoryThreshold {
  const char* name;
  BasisPoints MemoryPolicy::* member;
  const char* description;
};

constexpr MemoryThreshold kThresholds[] = {
    {"reclaimAt", &MemoryPolicy::reclaim_at, "The use, with all page cache, above which batch's cache can be dropped"},
    {"holdAt", &MemoryPolicy::hold_at, "The use at which batch may no longer grow"},
    {"evictAt", &MemoryPolicy::evict_at, "The use at which batch pods are evicted"},
    {"killAt", &MemoryPolicy::kill_at, "The use at which batch is killed with no grace period"}};

ValueKind<BasisPoints> memory_threshold() { return percent(10, 99); }

// The steps are given as one, and keep their order. One that is left out moves from its default only as far as the
// given ones force it to.
void order_thresholds(const Field& field, MemoryPolicy& memory) {
  if (std::ranges::none_of(kThresholds, [&](const auto& step) { return static_cast<bool>(field[step.name]); })) return;
  std::string_view floor_name;
  BasisPoints floor;
  std::vector<BasisPoints*> left_out;
  for (const MemoryThreshold& step : kThresholds) {
    const auto given = memory_threshold().parse(field[step.name]);
    if (!given) {
      memory.*step.member = std::max(MemoryPolicy{}.*step.member, floor);
      left_out.push_back(&(memory.*step.member));
      continue;
    }
    if (*given < floor) {
      field[step.name].fault(fmt::format("{} is below {} ({}); raise this or lower that", *given, floor_name, floor));
    }
    for (BasisPoints* earlier : left_out) *earlier = std::min(*earlier, *given);
    floor = *given;
    floor_name = step.name;
  }
}

CelRule not_below(const std::string& floor, const std::string& step) {
  const std::string low = "self." + floor;
  const std::string high = "self." + step;
  return {fmt::format("!has({}) || !{} || !has({}) || !{} || {} <= {}", low, cel_is_percent(low), high,
                      cel_is_percent(high), cel_percent_of(low), cel_percent_of(high)),
          fmt::format("this is below {}; raise this or lower that", floor), step};
}

using AmountOrShare = std::pair<Bytes, BasisPoints>;

ValueKind<AmountOrShare> amount_or_share() {
  const auto parse = [](const Field& field) -> AmountOrShare {
    if (field.tree().text.contains('%')) return {{}, percent(0, 50).parse(field).value_or(0_pct)};
    return {field.parsed(parse_memory).value_or(Bytes{}), {}};
  };
  return {parse, [] {
            return int_or_string("an amount of memory, or up to 50%",
                                 {fmt::format("type(self) == int ? self >= 0 : {} || ({} && {} <= 50.0)",
                                              cel_is_memory("self"), cel_is_percent("self"), cel_percent_of("self")),
                                  R"(write an amount of memory, like "1Gi", or a percentage up to 50%)"});
          }};
}

}  // namespace

void describe_memory(const Schema<MemoryPolicy>& spec) {
  const auto memory = spec.section(
      "memory",
      "When memory is taken back. Each threshold is a share of the memory that the kubelet allows, and counts the use "
      "of services and batch together. The thresholds must rise: `reclaimAt` <= `holdAt` <= `evictAt` <= `killAt`. One "
      "that you leave out keeps its default unless that would break the order, so `evictAt: 75%` also lowers the first "
      "two to 75%. Where policies combine, all four come from the highest-priority policy that sets any of them.");
  memory.field("enabled", &MemoryPolicy::enabled, boolean(),
               "When false, no memory is taken back. That also turns off the memory limit on all batch, and the "
               "protection of services' page cache.");
  for (const MemoryThreshold& step : kThresholds) {
    memory.field(step.name, step.member, memory_threshold(), step.description);
    for (const auto* floor = kThresholds; floor != &step; ++floor) memory.rule(not_below(floor->name, step.name));
  }
  memory.check(order_thresholds);
  memory.field("longestHold", &MemoryPolicy::longest_hold, duration(10min),
               "How long a hold may stop batch from growing, up to 10m. The default is {default}. With 0s there are no "
               "holds. A job that runs into the hold is released sooner, after it has been stalled for a thirtieth of "
               "this time, which is 1s by default.");
  memory.field(
      "gracePeriod", &MemoryPolicy::grace_period, duration(1h), Scope::both,
      "The longest time from SIGTERM to SIGKILL, unless the pod's own `terminationGracePeriodSeconds` is shorter");
}

void describe_memory_use(const Schema<MemoryPolicy>& spec) {
  spec.field("memory.workingSets", &MemoryPolicy::working_sets, boolean(),
             "Whether page cache that services keep using counts as their use.");
  const auto set_soft = [](MemoryPolicy& memory, const AmountOrShare& soft) {
    std::tie(memory.kubelet_soft_amount, memory.kubelet_soft_share) = soft;
  };
  spec.field("memory.kubeletEvictionSoft", set_soft, amount_or_share(), Scope::cluster_node,
             "The kubelet's evictionSoft for memory.available, if it has one, so that sublet acts first. It is an "
             "amount, or a share up to 50%.");
}

}  // namespace sublet
