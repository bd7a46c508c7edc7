#include <algorithm>

#include "base/quantity.h"
#include "base/text.h"
#include "objects/amounts_reader.h"
#include "policy/foreign/parts.h"
#include "policy/foreign/policy_writer.h"

namespace sublet {
namespace {

constexpr std::string_view kReclaimedPlugin = "reclaimed-resource-pressure-eviction-plugin";
constexpr std::string_view kSystemMemoryPlugin = "system-memory-pressure-eviction-plugin";
constexpr std::string_view kOverusePlugin = "rss-overuse-eviction-plugin";
constexpr std::string_view kSuppressionPlugin = "cpu-pressure-suppression-plugin";
constexpr std::string_view kNoSuchPlugin = "sublet has no such plugin";
constexpr std::string_view kUnusedThere = "Katalyst does not use it either";
constexpr Duration kLongestWait = 24h;

Tree lending(const Settings& config) {
  config.decline({"minIgnoredReclaimedResourceForReport", "minReclaimedResourceForAllocate",
                  "numaMinReclaimedResourceForAllocate", "numaMinReclaimedResourceRatioForAllocate"},
                 "sublet advertises what is idle, with no floor");
  config.decline({"cpuHeadroomConfig", "memoryHeadroomConfig", "disableReclaimSharePools"},
                 "sublet lends by its forecast of the whole node");
  Millicores cpu;
  Bytes memory;
  const auto reserve = [&](const Settings& amounts, Millicores usual_cpu, Bytes usual_memory) {
    cpu += amounts["cpu"].parsed(parse_kubernetes_cpu).value_or(usual_cpu);
    memory += amounts["memory"].parsed(parse_kubernetes_memory).value_or(usual_memory);
  };
  reserve(config.part("reservedResourceForAllocate"), 4000_mcpu, 5_GiB);
  reserve(config.part("reservedResourceForReport"), {}, {});
  const Settings least = config.part("minReclaimedResourceForReport");
  const Millicores least_cpu = least["cpu"].parsed(parse_kubernetes_cpu).value_or(4000_mcpu);
  const Bytes least_memory = least["memory"].parsed(parse_kubernetes_memory).value_or(5_GiB);
  // Switched off, Katalyst reports zero, and that evicts. Left out, it may be on by a flag, so the amount is unknown.
  const std::optional<bool> reclaims = config["enableReclaim"].boolean();
  if (!reclaims) config.note_absence("enableReclaim", "nothing is lent, and no pod is evicted for what it requests");
  const char* margin = reclaims == true ? "0%" : "100%";
  return Tree::map({{"enabled", reclaims.has_value()},
                    {"resourceNames", Tree::list({"reclaimed"})},
                    {"cpuMargin", margin},
                    {"cpuReserve", to_string(cpu)},
                    {"cpuEvictionFloor", to_string(least_cpu)},
                    {"memoryMargin", margin},
                    {"memoryReserve", written(memory)},
                    {"memoryEvictionFloor", written(least_memory)}});
}

// Names of plugins. "*" is all of them, "-NAME" exempts one, and the first entry that names a plugin decides.
class DryRun {
 public:
  explicit DryRun(const Settings& eviction) {
    constexpr std::string_view kKnown[] = {"*", kReclaimedPlugin, kSystemMemoryPlugin, kOverusePlugin,
                                           kSuppressionPlugin};
    for (const Field& item : eviction["dryRun"].items()) {
      const std::string entry = text_of(item);
      const std::string name = entry.substr(entry.starts_with('-') && entry != "-*" ? 1 : 0);
      verdicts_.try_emplace(name, name == entry);
      if (std::ranges::count(kKnown, name) > 0) continue;
      eviction.note("dryRun", fmt::format("entry {} has no effect: {}{}", quote(entry), kNoSuchPlugin,
                                          did_you_mean(name, kKnown)));
    }
  }

  [[nodiscard]] bool covers(std::string_view plugin) const {
    const auto named = verdicts_.find(plugin);
    return named != verdicts_.end() ? named->second : verdicts_.contains("*");
  }

 private:
  std::map<std::string, bool, std::less<>> verdicts_;
};

// Zero or less leaves a pod its own.
Tree grace(const Settings& config, std::string_view key, std::int64_t least, std::int64_t usual) {
  const std::int64_t seconds = config.capped(key, least, kLongestWait / 1s).value_or(usual);
  if (seconds <= 0) return Tree::map({{"graceRule", "podsOwn"}});
  return Tree::map({{"graceRule", "exactly"}, {"gracePeriod", written(1s * seconds)}});
}

Tree plugin(bool enabled, bool dry_run, const Tree& settings, const Tree& grace) {
  if (!enabled) return off();
  return laid_over(laid_over(Tree::map({{"enabled", true}, {"dryRun", dry_run}}), settings), grace);
}

Tree reclaimed_resources(const Settings& config, const DryRun& dry_run) {
  config.decline({"softEvictionThreshold"}, kUnusedThere);
  const Settings thresholds = config.part("evictionThreshold");
  const auto limit = [&](std::string_view resource) {
    return Tree::map({{"above", written(thresholds.ratio(resource).value_or(500_pct))}});
  };
  const Duration tolerance = 1s * config.capped("thresholdMetToleranceDuration", 0, kLongestWait / 1s).value_or(0);
  // Katalyst takes one pod in a round, which is the pace of a soft threshold here.
  return plugin(true, dry_run.covers(kReclaimedPlugin),
                Tree::map({{"cpu", limit(kLentResources[NameSet::reclaimed].cpu)},
                           {"memory", limit(kLentResources[NameSet::reclaimed].memory)},
                           {"order", "largest"},
                           {"severity", "soft"},
                           {"tolerance", written(tolerance)}}),
                grace(config, "gracePeriod", 0, 60));
}

Tree memory_plugins(const Settings& config, const DryRun& dry_run) {
  config.decline({"enableNumaLevelEviction", "numaVictimMinimumUtilizationThreshold",
                  "numaFreeBelowWatermarkTimesThreshold", "numaFreeBelowWatermarkTimesReclaimedThreshold",
                  "numaFreeConstraintFastEvictionWaitCycle", "numaEvictionRankingMetrics"},
                 "sublet evicts by NUMA node only where pods are pinned");
  config.decline({"systemKswapdRateThreshold", "systemKswapdRateExceedDurationThreshold",
                  "evictNonReclaimedAnnotationSelector", "evictNonReclaimedLabelSelector"},
                 kUnusedThere);
  config.decline({"systemEvictionRankingMetrics"}, "the lowest priority goes first, and then the most memory");
  config.decline({"gracePeriod"}, "memory pressure evicts only batch, with reclaimedGracePeriod");

  const auto system_plugin = [&](const Tree& trigger) {
    return plugin(config["enableSystemLevelEviction"].boolean() != false, dry_run.covers(kSystemMemoryPlugin),
                  laid_over(trigger, Tree::map({{"order", "priority"}, {"pause", "35s"}})),
                  grace(config, "reclaimedGracePeriod", -1, 1));
  };
  const Bytes minimum = config["systemFreeMemoryThresholdMinimum"].parsed(parse_kubernetes_memory).value_or(Bytes{});
  const BasisPoints overuse = config.ratio("rssOveruseRateThreshold").value_or(105_pct);
  const bool checks_overuse = config["enableRSSOveruseEviction"].boolean() == true;
  if (checks_overuse && overuse < 1_pct) {
    config["rssOveruseRateThreshold"].fault("every pod would be over it; write 0.01 or more");
  }
  return Tree::map({
      {"memoryWatermark", system_plugin(Tree::map({{"minimum", written(minimum)}, {"tolerance", "0s"}}))},
      {"memoryStall", system_plugin(Tree::map({{"at", "15%"}, {"services", std::int64_t{3}}, {"tolerance", "15s"}}))},
      {"rssOveruse", plugin(checks_overuse, dry_run.covers(kOverusePlugin),
                            Tree::map({{"above", written(overuse)},
                                       {"request", "ordinary"},
                                       {"victims", "shared"},
                                       {"order", "priority"},
                                       {"tolerance", "0s"}}),
                            Tree::map({{"graceRule", "podsOwn"}}))},
  });
}

Tree cpu_starvation(const Settings& config, const DryRun& dry_run) {
  config.decline({"enableLoadEviction", "loadUpperBoundRatio", "loadLowerBoundRatio", "loadThresholdMetPercentage",
                  "loadMetricRingSize", "loadEvictionCoolDownTime", "numaCPUPressureEvictionConfig",
                  "numaSysCPUPressureEvictionConfig"},
                 kNoSuchPlugin);
  const BasisPoints rate = config.ratio("maxSuppressionToleranceRate").value_or(500_pct);
  if (rate < 100_pct) config.note("maxSuppressionToleranceRate", "is taken as 1, the least that a QoSPolicy allows");
  const auto tolerance = config["minSuppressionToleranceDuration"].parsed<Duration>(parse_duration, 0s, kLongestWait);
  return plugin(config["enableSuppressionEviction"].boolean() == true, dry_run.covers(kSuppressionPlugin),
                Tree::map({{"at", written(ratio(100_pct, std::max(rate, 100_pct)))},
                           {"busy", "0%"},
                           {"order", "largest"},
                           {"tolerance", written(tolerance.value_or(5min))}}),
                grace(config, "gracePeriod", -1, -1));
}

Tree eviction(const Settings& config) {
  config.decline({"rootfsPressureEvictionConfig", "networkEvictionConfig", "systemLoadPressureEvictionConfig",
                  "cpuSystemPressureEvictionConfig"},
                 kNoSuchPlugin);
  const DryRun dry_run(config);
  Tree spec = Tree::map({
      {"podAnnotations", true},
      {"perMinute", std::int64_t{12}},
      {"ownerInterval", "0s"},
      {"conditionHold", "5m"},
      {"reclaimedResources", reclaimed_resources(config.part("reclaimedResourcesEvictionConfig"), dry_run)},
  });
  lay_over(spec, memory_plugins(config.part("memoryPressureEvictionConfig"), dry_run));
  spec.add("cpuStarvation", cpu_starvation(config.part("cpuPressureEvictionConfig"), dry_run));
  return spec;
}

}  // namespace

Tree admin_qos_spec(const Settings& config) {
  config.decline({"advisorConfig", "qrmPluginConfig", "fineGrainedResourceConfig"}, kNoSuchPlugin);
  const Tree evicting = eviction(config.part("evictionConfig"));
  // What our cap withholds would count as starvation.
  const bool may_cap = evicting["cpuStarvation"]["enabled"].text == "false";
  return Tree::map({{"classes", Tree::map({{"by", Tree::list({"katalystAnnotation"})}})},
                    {"lending", lending(config.part("reclaimedResourceConfig"))},
                    {"cpu", Tree::map({{"cap", Tree::map({{"enabled", may_cap}})}})},
                    {"memory", off()},
                    {"eviction", evicting}});
}

Tree harmless_admin_qos_spec() {
  Faults none;
  ReadLog unused;
  const Tree nothing = Tree::map();
  Tree spec = admin_qos_spec({Field(nothing, "", none), "", unused});
  for (const char* name : {"reclaimedResources", "memoryWatermark", "memoryStall"}) {
    lay_over(spec, Tree::map({{"eviction", Tree::map({{name, off()}})}}));
  }
  return spec;
}

}  // namespace sublet
