// The arguments of Koordinator's LowNodeLoad.

#include "descheduler/readers/arguments.h"
#include "objects/selector_reader.h"

namespace sublet::descheduler {
namespace {

// A pool takes each set of thresholds that it leaves out from the top level.
Thresholds read_load_thresholds(const Field& pool, const Field& top, std::string_view low_key,
                                std::string_view high_key, Remarks remarks) {
  const Field low = pool[low_key] ? pool[low_key] : top[low_key];
  const Field high = pool[high_key] || !top[high_key] ? pool[high_key] : top[high_key];
  if (!low.entries().empty()) std::ignore = high.required("{cpu: 75, memory: 80}");
  Thresholds thresholds = read_thresholds(low, high, read_flag(pool["useDeviationThresholds"]));
  for (const auto& [name, field] : pool[high_key].entries()) {
    if (!thresholds.low.contains(name)) remarks.add(field, fmt::format("has no effect, since {} lacks it", low_key));
  }
  return thresholds;
}

bool lacks_thresholds(const NodeLoad::Pool& pool) { return pool.whole.low.empty() && pool.production.low.empty(); }

// The weights and the anomaly condition stay as `pool` has them, unless `field` gives its own.
NodeLoad::Pool read_pool(const Field& field, const Field& top, NodeLoad::Pool pool, Remarks remarks) {
  pool.nodes = read_selector(field["nodeSelector"]);
  pool.whole = read_load_thresholds(field, top, "lowThresholds", "highThresholds", remarks);
  pool.production = read_load_thresholds(field, top, "prodLowThresholds", "prodHighThresholds", remarks);
  for (const auto& [name, weight] : field["resourceWeights"].entries())
    pool.weights[name] = read_count(weight).value_or(1);
  const Field anomaly = field["anomalyCondition"];
  anomaly.allow_only({"timeout", "consecutiveAbnormalities", "consecutiveNormalities"});
  if (const auto rounds = anomaly["consecutiveAbnormalities"].integer(1, INT32_MAX)) {
    pool.hot_rounds = *rounds == 1 ? 1 : *rounds + 1;
  }
  remarks.add_if_given(anomaly, {"timeout", "consecutiveNormalities"},
                       "has no effect: one cycle that is not hot starts the count again");
  return pool;
}

}  // namespace

void read_node_load(const Field& arguments, Strategy& strategy, Remarks remarks) {
  allow_arguments(arguments, {"paused", "dryRun", "numberOfNodes", "nodeMetricExpirationSeconds", "evictableNamespaces",
                              "nodeSelector", "podSelectors", "nodeFit", "useDeviationThresholds", "lowThresholds",
                              "highThresholds", "prodLowThresholds", "prodHighThresholds", "resourceWeights",
                              "anomalyCondition", "detectorCacheTimeout", "nodePools"});
  strategy.namespaces = read_name_filter(arguments["evictableNamespaces"]);
  strategy.rehearses = read_flag(arguments["dryRun"]);
  NodeLoad read;
  set_if_given(read.spared_nodes, read_count(arguments["numberOfNodes"]));
  set_if_given(read.report_lifetime_seconds, read_count(arguments["nodeMetricExpirationSeconds"]));
  set_if_given(read.needs_fit, arguments["nodeFit"].boolean());
  for (const Field& item : arguments["podSelectors"].items()) {
    item.allow_only({"name", "selector"});
    if (item["selector"]) read.pods.push_back(read_selector(item["selector"]));
  }
  remarks.add_if_given(arguments, {"detectorCacheTimeout"},
                       "has no effect: a node's count lasts from one cycle to the next");

  read.pools.push_back(read_pool(arguments, arguments, {}, remarks));
  // Only in a pool of its own does Koordinator let a weight be 0.
  for (auto& [name, weight] : read.pools.front().weights) weight = std::max<std::int64_t>(weight, 1);
  for (const Field& item : arguments["nodePools"].items()) {
    item.allow_only({"name", "nodeSelector", "useDeviationThresholds", "lowThresholds", "highThresholds",
                     "prodLowThresholds", "prodHighThresholds", "resourceWeights", "anomalyCondition"});
    read.pools.push_back(read_pool(item, arguments, read.pools.front(), remarks));
    read.pools.back().name = std::to_string(read.pools.size());
    if (lacks_thresholds(read.pools.back())) remarks.add(item, "has no effect, since it has no thresholds");
  }
  std::erase_if(read.pools, lacks_thresholds);
  if (read.pools.empty()) remarks.add(arguments, "there are no thresholds, so LowNodeLoad does nothing");
  if (read_flag(arguments["paused"])) {
    remarks.add(arguments["paused"], "LowNodeLoad does nothing");
    read.pools.clear();
  }
  strategy.arguments = std::move(read);
}

}  // namespace sublet::descheduler
