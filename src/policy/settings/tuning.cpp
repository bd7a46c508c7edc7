#include "objects/selector_reader.h"
#include "policy/settings/parts.h"

namespace sublet {
namespace {

constexpr std::size_t kMostCanaries = 8;

void describe_burst_settings(const Schema<BurstSettings>& burst) {
  using enum BurstMode;
  const BurstSettings usual = BurstPolicy{}.settings;
  const auto mode = words<BurstMode>({{"none", none}, {"kernel", kernel}, {"scale", scale}, {"both", both}});
  burst.field("mode", &BurstSettings::mode, mode.by_default(*usual.mode),
              "The kernel's burst, a quota that is scaled up while throttled, or both.");
  burst.field("amount", &BurstSettings::amount, percent(0, 10'000).by_default(*usual.amount),
              "The kernel's burst as a share of the CPU limit. The kernel allows at most 100%, which is the default.");
  burst.field("ceiling", &BurstSettings::ceiling, percent(100, 10'000).by_default(*usual.ceiling),
              "The highest that a quota is scaled to, as a share of the limit.");
  burst.field("budget", &BurstSettings::budget, duration(24h, "unlimited").by_default(*usual.budget),
              "How long a container can use its ceiling at a stretch, up to 24h, or unlimited.");
}

void describe_memory_settings(const Schema<MemorySettings>& memory) {
  using enum OomGroup;
  memory.field("enabled", &MemorySettings::enabled, boolean(), "Whether these pods get memory QoS at all.");
  memory.field("min", &MemorySettings::min, percent(), "The share of the request that is never reclaimed.");
  memory.field("low", &MemorySettings::low, percent(),
               "The share of the request that is reclaimed only when nothing else is left.");
  memory.field("high", &MemorySettings::high, percent(),
               "Where a container is throttled, as a share of the way from its request to its limit.");
  memory.field("reclaimAt", &MemorySettings::reclaim_at, percent(),
               "The share of its limit at which a container's page cache is reclaimed in the background.");
  memory.field("reclaimStep", &MemorySettings::reclaim_step, percent(),
               "The share of its limit that background reclaim frees below that.");
  const auto group = words<OomGroup>(
      {{"unchanged", unchanged}, {"process", process}, {"container", container}, {"pod", pod}, {"class", qos_class}});
  memory.field("oomGroup", &MemorySettings::oom_group, group.by_default(unchanged),
               "The widest group that an OOM kill ends as one.");
}

void describe_canary(const Schema<Canary>& canary) {
  canary.field("name", &Canary::name, short_name().required("name: faster"),
               "It decides which pods are drawn, so keep it while widening.");
  canary.field("percent", &Canary::share, percent().required("percent: 10%"),
               "The share of the selected pods. A wider one keeps every pod of a narrower.");
  canary.field("podSelector", &Canary::selector, label_selector(),
               "The pods to draw from, by their labels. Left out or empty, all.");
  canary.field("namespaces", &Canary::namespaces, some_names(short_name().required("jobs")),
               "The namespaces to draw from. Left out, all.");
  canary.field("cpuBurst", &Canary::burst, burst_settings(), "Laid over cpu.burst.");
  canary.field("memoryQoS", &Canary::memory, memory_settings(), "Laid over the pod's class in memory.qos.");
  canary.check([](const Field& field, const Canary& read) {
    if (!read.burst && !read.memory) field.fault(R"(it changes nothing; give "cpuBurst" or "memoryQoS")");
  });
  canary.rule({"has(self.cpuBurst) || has(self.memoryQoS)", "it changes nothing; give cpuBurst or memoryQoS"});
}

// A canary takes the place of an earlier one of its name.
void add_canaries(std::vector<Canary>& canaries, std::vector<Canary> given) {
  for (Canary& canary : given) {
    std::erase_if(canaries, [&](const Canary& earlier) { return earlier.name == canary.name; });
    canaries.push_back(std::move(canary));
  }
}

}  // namespace

const ValueKind<BurstSettings>& burst_settings() {
  static const auto kKind = object(describe_burst_settings);
  return kKind;
}

const ValueKind<MemorySettings>& memory_settings() {
  static const auto kKind = object(describe_memory_settings);
  return kKind;
}

void describe_burst(const Schema<BurstPolicy>& spec) {
  const auto burst = spec.section("cpu.burst", "Lets services run past their CPU limits for a while.");
  describe_burst_settings(burst.part(&BurstPolicy::settings));
  burst.field("nodeThreshold", &BurstPolicy::node_threshold, percent(),
              "Raised quotas come down when services use this much of the node's CPUs.");
  burst.field("decayAfter", &BurstPolicy::decay_after, duration(1h),
              "A raised quota falls by a fifth whenever it has not been needed this long, up to 1h.");
}

void describe_memory_qos(const Schema<MemoryQosPolicy>& spec) {
  const auto qos = spec.section("memory.qos", "Protects and throttles the memory of each class. It needs cgroup v2.");
  qos.field("enabled", &MemoryQosPolicy::enabled, boolean(), "Turns on each class that does not say, but system.");
  qos.field("classBy", &MemoryQosPolicy::by_koordinator_qos, words<bool>({{"class", false}, {"koordinator", true}}),
            "Whether sublet's class or Koordinator's QoS class picks a pod's settings.");
  qos.field("minCeiling", &MemoryQosPolicy::min_ceiling, percent(), "The most of a memory limit that min may protect.");
  qos.field(
      "bestEffortHigh", &MemoryQosPolicy::best_effort_high, percent(),
      "Throttles the whole BestEffort group at this share of allocatable memory. The default, {default}, does not.");
  const auto add = [&](std::string_view name, MemoryClass which, std::string_view description) {
    const auto of_class = [which](MemoryQosPolicy& all) -> auto& {
      return all.classes.at(static_cast<std::size_t>(which));
    };
    describe_memory_settings(qos.part(name, of_class, description));
  };
  add("services", MemoryClass::services, "For services, or Koordinator's LS. By default min is 50% and low is 100%.");
  add("pinned", MemoryClass::pinned,
      "For Koordinator's LSE and LSR, under classBy koordinator. It has the defaults of services.");
  add("batch", MemoryClass::batch, "For batch, or Koordinator's BE. By default it sets nothing.");
  add("system", MemoryClass::system, "For system pods. It is off unless it says otherwise.");
}

void describe_annotations(const Schema<AnnotationPolicy>& spec) {
  using enum AnnotationPolicy::Use;
  const auto annotations =
      spec.in(Scope::cluster_node)
          .section("annotations",
                   "What the pod annotations koordinator.sh/cpuBurst and koordinator.sh/memoryQOS can do.");
  annotations.field("use", &AnnotationPolicy::use,
                    words<AnnotationPolicy::Use>({{"bounded", bounded}, {"trusted", trusted}, {"ignored", ignored}}),
                    "Bounded, the default, lets them take no more than this policy allows.");
  const std::string most = "The most that a bounded annotation can take, laid over ";
  describe_burst_settings(annotations.part("cpuBurst", &AnnotationPolicy::burst, most + "cpu.burst."));
  describe_memory_settings(
      annotations.part("memoryQoS", &AnnotationPolicy::memory, most + "the pod's class in memory.qos."));
}

void describe_canaries(const Schema<std::vector<Canary>>& spec) {
  spec.field("canaries", add_canaries,
             keyed_list(object(describe_canary), "name", &Canary::name, kMostCanaries, " in one policy",
                        "is used twice; rename one"),
             "Other settings for a stable share of some pods. A later one wins, and one of a stronger policy.");
}

}  // namespace sublet
