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
              "`kernel` lets a container spend quota that it left unused, and needs Linux 5.14. `scale` raises its "
              "quota by a fifth whenever it has been throttled, at most once a second. `both` does both.");
  burst.field("amount", &BurstSettings::amount, percent(0, 10'000).by_default(*usual.amount),
              "How much unused quota a container can save up, as a share of its CPU limit. The kernel allows at most "
              "100%, so a higher value counts as 100%.");
  burst.field("ceiling", &BurstSettings::ceiling, percent(100, 10'000).by_default(*usual.ceiling),
              "The highest that a quota is scaled to, as a share of the limit.");
  burst.field(
      "budget", &BurstSettings::budget, duration(24h, "unlimited").by_default(*usual.budget),
      "How long a container can run at its highest raised quota without a break, up to 24h, or unlimited. Use above "
      "the limit spends this time, and use under 60% of the limit earns it back. A container starts with half of it.");
}

void describe_memory_settings(const Schema<MemorySettings>& memory) {
  using enum OomGroup;
  memory.field("enabled", &MemorySettings::enabled, boolean(), "Whether these pods get memory QoS at all.");
  memory.field("min", &MemorySettings::min, percent(), "The share of the request that is never reclaimed.");
  memory.field("low", &MemorySettings::low, percent(),
               "The share of the request that is reclaimed only when nothing else is left.");
  memory.field("high", &MemorySettings::high, percent(),
               "Where a container is throttled (`memory.high`), between its request and its limit. 50% is halfway, and "
               "0% turns throttling off. If the container stalls there, throttling is lifted for five minutes.");
  memory.field("reclaimAt", &MemorySettings::reclaim_at, percent(),
               "The share of its limit at which a container's page cache is reclaimed in the background, every 5 s. It "
               "needs Linux 5.19.");
  memory.field("reclaimStep", &MemorySettings::reclaim_step, percent(),
               "How far below `reclaimAt` the background reclaim goes, as a share of the container's limit.");
  const auto group = words<OomGroup>(
      {{"unchanged", unchanged}, {"process", process}, {"container", container}, {"pod", pod}, {"class", qos_class}});
  memory.field("oomGroup", &MemorySettings::oom_group, group.by_default(unchanged),
               "What is killed along with an OOM victim. `class` means every pod in the Burstable or BestEffort "
               "cgroup, and is skipped while a system, static or exempt pod is among them.");
}

void describe_canary(const Schema<Canary>& canary) {
  canary.field("name", &Canary::name, short_name().required("name: faster"),
               "The canary's name. Renaming a canary picks different pods.");
  canary.field("percent", &Canary::share, percent().required("percent: 10%"),
               "The share of the selected pods. Raising it keeps the pods that are already picked.");
  canary.field("podSelector", &Canary::selector, label_selector(),
               "The pods to draw from, by their labels. Left out or empty, all.");
  canary.field("namespaces", &Canary::namespaces, some_names(short_name().required("jobs")),
               "The namespaces to draw from. Left out, all.");
  canary.field("cpuBurst", &Canary::burst, burst_settings(),
               "Values that replace those in `cpu.burst`. A field that you leave out comes from there.");
  canary.field("memoryQoS", &Canary::memory, memory_settings(),
               "Values that replace those of the pod's class in `memory.qos`, for batch too. Add `enabled: true` if "
               "that class has memory QoS off.");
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
  const auto burst = spec.section(
      "cpu.burst",
      "Lets a service with a CPU limit run past it in a spike. Batch, static and exempt pods get no burst. Nor do pods "
      "labelled `sublet.io/class: system`, or with Koordinator's QoS classes LSE and LSR, which have CPUs of their "
      "own. On a plain host it is for services whose cgroup has a quota. The kernel refuses a quota below the burst, "
      "so turn burst off before you write a lower quota to a cgroup yourself.");
  describe_burst_settings(burst.part(&BurstPolicy::settings));
  burst.field(
      "nodeThreshold", &BurstPolicy::node_threshold, percent(),
      "Raised quotas come down while services use this share of the node's CPUs. At 50%, quotas rise only below 45%.");
  burst.field("decayAfter", &BurstPolicy::decay_after, duration(1h),
              "A raised quota falls by a fifth whenever it has not been needed this long, up to 1h.");
}

void describe_memory_qos(const Schema<MemoryQosPolicy>& spec) {
  const auto qos = spec.section(
      "memory.qos",
      "Memory QoS protects requested memory from reclaim, and can throttle a container before its limit. It needs "
      "cgroup v2. A value of 0% writes nothing, and a value that the kubelet's own MemoryQoS has written stays. A "
      "cgroup is protected only as far as its parents are, so the NodeReport names any parent of `kubepods` that you "
      "must give a `MemoryMin` yourself. On systemd hosts, protection that services do not use passes to other pods, "
      "so the kernel reclaims sooner from the node's daemons unless their units have a `MemoryLow`.");
  qos.field("enabled", &MemoryQosPolicy::enabled, boolean(),
            "Turns memory QoS on for every class except `system`, unless that class sets its own `enabled`.");
  qos.field("classBy", &MemoryQosPolicy::by_koordinator_qos, words<bool>({{"class", false}, {"koordinator", true}}),
            "Whether sublet's class or Koordinator's QoS class picks a pod's settings.");
  qos.field("minCeiling", &MemoryQosPolicy::min_ceiling, percent(),
            "Caps `memory.min` at this share of a container's limit. If the whole limit were protected, writing a "
            "large file could get the pod killed.");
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
      "For pods with Koordinator's QoS classes LSE and LSR, under `classBy: koordinator`. It has the same defaults as "
      "`services`, and nothing to do with NUMA pinning.");
  add("batch", MemoryClass::batch, "For batch, or Koordinator's BE. By default it sets nothing.");
  add("system", MemoryClass::system, "For system pods. It is off unless it says otherwise.");
}

void describe_annotations(const Schema<AnnotationPolicy>& spec) {
  using enum AnnotationPolicy::Use;
  const auto annotations =
      spec.in(Scope::cluster_node)
          .section("annotations",
                   "A pod can ask for its own CPU burst or memory QoS with two of Koordinator's annotations, which "
                   "contain JSON. An annotation overrules the canaries and the policy, within the bounds set here. One "
                   "that is malformed or out of range is ignored, and its pod gets the event `AnnotationIgnored`. In "
                   "`koordinator.sh/cpuBurst`, sublet reads `policy`, `cpuBurstPercent`, `cfsQuotaBurstPercent` and "
                   "`cfsQuotaBurstPeriodSeconds`. In `koordinator.sh/memoryQOS`, it reads `policy`, `minLimitPercent`, "
                   "`lowLimitPercent`, `throttlingPercent`, `wmarkRatio`, `wmarkScalePermill` and `oomKillGroup`.");
  annotations.field("use", &AnnotationPolicy::use,
                    words<AnnotationPolicy::Use>({{"bounded", bounded}, {"trusted", trusted}, {"ignored", ignored}}),
                    "`bounded` lets an annotation ask for less than the policy gives, but not for more. `trusted` "
                    "gives it what it asks for. `ignored` gives it no effect.");
  const std::string most = "The most that a bounded annotation can ask for. A field that you leave out comes from ";
  describe_burst_settings(annotations.part("cpuBurst", &AnnotationPolicy::burst, most + "cpu.burst."));
  describe_memory_settings(
      annotations.part("memoryQoS", &AnnotationPolicy::memory, most + "the pod's class in memory.qos."));
}

void describe_canaries(const Schema<std::vector<Canary>>& spec) {
  spec.field("canaries", add_canaries,
             keyed_list(object(describe_canary), "name", &Canary::name, kMostCanaries, " in one policy",
                        "is used twice; rename one"),
             "A list of up to 8 canaries, each of which gives a fixed share of some pods different settings for CPU "
             "burst or memory QoS. Unlike a rollout's canary, these stay until you change them. If a pod is in "
             "several, the higher-priority policy wins, and within one policy the later canary. On a plain host, a "
             "workload's namespace is `run` or `host`.");
}

}  // namespace sublet
