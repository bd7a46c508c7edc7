#include "policy/foreign/koordinator_strategies.h"
#include "policy/foreign/policy_writer.h"

namespace sublet {
namespace {

Tree margin(const Settings& strategy, std::string_view key) {
  const auto threshold = strategy.capped(key, 0, 100);
  return threshold ? written(100_pct - 1_pct * *threshold) : Tree();
}

Tree ceiling(const Settings& strategy, std::string_view key) { return written(strategy.capped(key, 0, 100), 1_pct); }

Tree formula(const Field& field) {
  if (field.text() == "") return "usage";
  return field.one_of({"usage", "request", "maxUsageRequest"}) ? field.tree().text : Tree();
}

Tree cpu_formula(const Settings& strategy) {
  Tree given = formula(strategy["cpuCalculatePolicy"]);
  if (given.text != "request") return given;
  strategy.note("cpuCalculatePolicy", R"("request" acts as "usage", as it does in Koordinator)");
  return "usage";
}

}  // namespace

Tree lending_given_by(const Settings& strategy) {
  strategy.decline({"midCPUThresholdPercent", "midMemoryThresholdPercent", "midUnallocatedPercent", "midReclaimMode",
                    "midStaticCPUReservedPercent", "midStaticMemoryReservedPercent"},
                   "sublet advertises no mid resources");
  strategy.decline({"metricReportIntervalSeconds", "metricAggregatePolicy", "metricMemoryCollectPolicy",
                    "degradeTimeMinutes", "updateTimeThresholdSeconds", "resourceDiffThreshold"},
                   "the agent measures the node and updates its status itself");
  strategy.decline({"extensions"}, "sublet has no such plugins");
  const auto average = strategy.capped("metricAggregateDurationSeconds", 1, 1h / 1s);
  return without_nulls(Tree::map({
      {"enabled", strategy["enable"].boolean()},
      {"cpuFormula", cpu_formula(strategy)},
      {"cpuMargin", margin(strategy, "cpuReclaimThresholdPercent")},
      {"cpuCeiling", ceiling(strategy, "batchCPUThresholdPercent")},
      {"memoryFormula", formula(strategy["memoryCalculatePolicy"])},
      {"memoryMargin", margin(strategy, "memoryReclaimThresholdPercent")},
      {"memoryCeiling", ceiling(strategy, "batchMemoryThresholdPercent")},
      {"average", written(average, 1s)},
  }));
}

Tree colocation_spec(std::span<const Settings> layers) {
  Tree lending = Tree::map({{"enabled", false},
                            {"batchBy", "priorityBand"},
                            {"cpuFormula", "usage"},
                            {"cpuMargin", "40%"},
                            {"cpuCeiling", "100%"},
                            {"memoryFormula", "usage"},
                            {"memoryMargin", "35%"},
                            {"memoryCeiling", "100%"},
                            {"average", "5m"}});
  for (const Settings& layer : layers) lay_over(lending, lending_given_by(layer));
  if (!layers.empty() && layers.front()["enable"].boolean() != true) {
    if (layers.back()["enable"].boolean() == true) layers.back().decline({"enable"}, "it is off for the cluster");
    lay_over(lending, off());
  }
  return Tree::map({{"lending", lending}});
}

}  // namespace sublet
