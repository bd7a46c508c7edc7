// Thresholds on what batch requests. A pod whose deletion has begun requests nothing more.
#include "strategies/eviction/plugin.h"

namespace sublet::strategies {
namespace {

struct RequestLimit {
  bool enabled = true;
  BasisPoints above;  // Of what is lendable.
  BasisPoints until = above;
  bool skip_at_zero = false;

  friend bool operator==(const RequestLimit&, const RequestLimit&) = default;
};

void describe_request_limit(const Schema<RequestLimit>& limit) {
  limit.field("enabled", &RequestLimit::enabled, boolean(), "Whether this resource is checked.");
  describe_span(limit, &RequestLimit::above,
                {"above", "Start evicting when batch requests this share of what is lendable",
                 "Stop evicting at this share. By default it equals `above`, which you must give in the same policy.",
                 0_pct, kLargestPercent});
  limit.field("skipAtZero", &RequestLimit::skip_at_zero, boolean(), "Skip this resource while none of it is lendable.");
}

// Lendable CPU can be zero for one sample, and idle priority has already taken it back.
constexpr Duration kLongestSpike = 1min;

template <class Quantity>
using Part = std::optional<Quantity> Resources::*;

template <class Quantity>
std::optional<Quantity> request_of(const Pod& pod, Part<Quantity> part) {
  return pod.is_batch() && !pod.deleting ? pod.lent.requests.*part : std::nullopt;
}

template <class Quantity>
Quantity requested_in(const Snapshot& snapshot, Part<Quantity> part) {
  Quantity sum;
  for (const Pod& pod : snapshot.pods) sum += request_of(pod, part).value_or(Quantity{});
  return sum;
}

template <class Quantity>
void check(Findings& findings, const Snapshot& snapshot, const Plan& earlier, Part<Quantity> part,
           const RequestLimit& rules, std::string_view resource, std::string_view annotation_name) {
  const std::optional<Quantity> lendable = earlier.lendable.at_most.*part;
  if (!rules.enabled || !lendable || (rules.skip_at_zero && *lendable <= Quantity{})) return;
  const Quantity requested = requested_in(snapshot, part);
  const Quantity limit = share_of(*lendable, rules.above);
  const Quantity goal = share_of(*lendable, rules.until);
  if (requested <= goal) return;
  const bool has_eased = requested <= limit;
  findings.push_back({
      .subject = std::string(resource),
      .reason = fmt::format("batch requests {}, over {} of the {} that is lendable", with_resource(requested),
                            has_eased ? rules.until : rules.above, with_resource(*lendable)),
      .gap = (requested - goal).count,
      .holders = holders_in(snapshot, [&](const Pod& pod) { return request_of(pod, part); }),
      .describe = requests<Quantity>,
      .unrelieved = fmt::format("the pods that cannot be evicted request more {} than can be lent", resource),
      .least_tolerance = std::same_as<Quantity, Millicores> ? kLongestSpike : 0s,
      .has_eased = has_eased,
      .limit = limit.count,
      .annotation_name = annotation_name,
  });
}

struct BatchUse {
  std::optional<Millicores> measured;
  Millicores unmeasured;  // The requests of those that have just started.
};

BatchUse cpu_used_by_batch(const Snapshot& snapshot) {
  BatchUse use;
  for (const Pod* pod : snapshot.batch_pods()) {
    if (pod->usage.cpu) {
      use.measured = use.measured.value_or(Millicores{}) + *pod->usage.cpu;
    } else if (pod->usage.memory) {
      use.unmeasured += pod->lent.requests.cpu.value_or(Millicores{});
    }
  }
  return use;
}

// The requests of which `supply` is that share.
Millicores carried_by(Millicores supply, BasisPoints share) {
  return {scale(supply.count, (100_pct).count, share.count)};
}

std::optional<Millicores> cpu_open_to_batch(const Node& node, const Plan& earlier, Millicores batch_use) {
  if (earlier.batch_cpu || !node.cpu_used) return earlier.batch_cpu;
  return at_least_zero(node.cpu_capacity - at_least_zero(*node.cpu_used - batch_use));
}

}  // namespace

struct ReclaimedResources : PluginRules {
  RequestLimit cpu{.above = 150_pct};
  RequestLimit memory{.above = 120_pct};

  ReclaimedResources() : PluginRules{.severity = Severity::soft, .tolerance = 5min} {}
  bool operator==(const ReclaimedResources&) const = default;

  static void describe(const Schema<ReclaimedResources>& spec) {
    const auto plugin = plugin_section(
        spec, "reclaimedResources",
        "Evicts while batch requests far more than is lendable. For this, what is lendable is worked out from present "
        "use and not from the forecast, so a past peak or a new service's request evicts nobody. For CPU, the "
        "tolerance is at least a minute.",
        "Whether the plugin runs. The default is {default}. If it is unset, `memory.enabled: false` turns it off.");
    describe_request_limit(plugin.part("cpu", &ReclaimedResources::cpu, "The threshold for cpu."));
    describe_request_limit(plugin.part("memory", &ReclaimedResources::memory, "The threshold for memory."));
  }

  [[nodiscard]] Findings find(const EvictionContext& context) const {
    const auto& [snapshot, policy, earlier, outlook] = context;
    Findings findings;
    check(findings, snapshot, earlier, &Resources::memory, memory, "memory", "MemoryAllocatableEvict");
    check(findings, snapshot, earlier, &Resources::cpu, cpu, "CPU", "CPUAllocatableEvict");
    return findings;
  }
};

template PluginHooks plugin_hooks_of<ReclaimedResources>();

struct CpuStarvation : PluginRules {
  BasisPoints at = 20_pct;  // Of batch's requests, that it can get.
  BasisPoints until = 20_pct;
  BasisPoints busy = 90_pct;  // Of that supply, that it must be using.
  bool supply_is_lendable = false;
  bool evicts_shortfall = false;  // The CPU that is missing, and not the requests that the supply cannot carry.

  CpuStarvation() : PluginRules{.enabled = false, .severity = Severity::soft, .tolerance = 5min} {}
  bool operator==(const CpuStarvation&) const = default;

  static void describe(const Schema<CpuStarvation>& spec) {
    const auto plugin = plugin_section(spec, "cpuStarvation",
                                       "Evicts some batch while batch as a whole can get too little of the CPU that it "
                                       "requests, so that the remaining jobs make progress.");
    describe_span(plugin, &CpuStarvation::at,
                  {"at", "Start evicting when batch can get only this share of the CPU that it requests.",
                   "Stop evicting at this share. By default it equals `at`, which you must give in the same policy.",
                   0_pct, 100, true});
    plugin.field("busy", &CpuStarvation::busy, percent(),
                 "Evict only if batch uses this share of the CPU that it can get. This is ignored while it can get "
                 "under one core.");
    plugin.field("supply", &CpuStarvation::supply_is_lendable, words<bool>({{"available", false}, {"lendable", true}}),
                 "How to measure the CPU that batch can get: what is `available` to it now, or what is `lendable`.");
    plugin.field("evict", &CpuStarvation::evicts_shortfall, words<bool>({{"excess", false}, {"shortfall", true}}),
                 "How much to evict. If batch requests 100 cores and can get 10, and `until` is 20%, then `excess` "
                 "evicts 50 cores of requests, which reaches that share. `shortfall` evicts only the 10 cores that are "
                 "lacking, as Koordinator does.");
  }

  [[nodiscard]] Findings find(const EvictionContext& context) const {
    const auto& [snapshot, policy, earlier, outlook] = context;
    constexpr Millicores kTooLittleToJudgeUse = 1000_mcpu;
    const Millicores requested = requested_in(snapshot, &Resources::cpu);
    const auto [used, unmeasured] = cpu_used_by_batch(snapshot);
    if (requested == Millicores{} || !used) return {};
    const auto open = supply_is_lendable ? earlier.lendable.at_most.cpu
                                         : cpu_open_to_batch(snapshot.node, earlier, *used + unmeasured);
    if (!open) return {};
    if (*open >= kTooLittleToJudgeUse && *used < share_of(*open, busy)) return {};

    if (until == 0_pct) return {};
    const Millicores gap = evicts_shortfall ? share_of(requested, until) - *open : requested - carried_by(*open, until);
    if (gap <= Millicores{}) return {};
    const bool has_eased = *open > share_of(requested, at);
    return {{
        .reason = fmt::format("batch can get {} of the {} CPU that it requests ({} or less)", *open, requested,
                              has_eased ? until : at),
        .gap = gap.count,
        .holders = holders_in(snapshot, [](const Pod& pod) { return request_of(pod, &Resources::cpu); }),
        .describe = requests<Millicores>,
        .unrelieved = "the batch pods that cannot be evicted are starved of CPU",
        .has_eased = has_eased,
        .limit = carried_by(*open, at > 0_pct ? at : until).count,
        .annotation_name = "BECPUEvict",
    }};
  }
};

template PluginHooks plugin_hooks_of<CpuStarvation>();

}  // namespace sublet::strategies
