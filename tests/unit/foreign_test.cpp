#include "policy/foreign/foreign.h"

#include <gtest/gtest.h>

#include <map>
#include <random>

#include "objects/selector_reader.h"
#include "syntax/printer.h"

namespace sublet {
namespace {

Tree config_map(const std::string& colocation, const std::string& thresholds) {
  return Tree::map(
      {{"metadata", Tree::map({{"name", kSloConfigMap}})},
       {"data", Tree::map({{"colocation-config", colocation}, {"resource-threshold-config", thresholds}})}});
}

// Every translated document must be a sound QoSPolicy. Nothing when the ConfigMap is refused.
std::optional<Policy> policy_under(const Tree& config) {
  std::vector<Foreign> parts;
  for (const ForeignPart& part : read_foreign("ConfigMap", config, "f")) {
    if (!part.settings) return std::nullopt;
    parts.push_back(*part.settings);
  }
  const Translation translation = translate(parts);
  Faults faults;
  for (const auto& [origin, document] : translation.policies) read_policy_object(Field(document, origin, faults));
  EXPECT_EQ(faults.result() ? "" : faults.result().error().message, "");
  Policy policy = combine(with_translated({}, translation), "worker-1", {}).value();
  policy.name.clear();
  return policy;
}

TEST(SelectorText, IsReadAsKubectlReadsIt) {
  using Requirements = std::vector<Selector::Requirement>;
  const std::pair<const char*, Requirements> rows[] = {
      {" ", {}},
      {"pool=a", {{"pool", {"a"}}}},
      {" example.com/pool == a , tier != web ", {{"example.com/pool", {"a"}}, {"tier", {"web"}, true}}},
      {"zone in (x, y),in notin(z)", {{"zone", {"x", "y"}}, {"in", {"z"}, true}}},
      {"gpu,! spot,empty=", {{"gpu"}, {"spot", {}, true}, {"empty", {""}}}},
  };
  for (const auto& [text, want] : rows) EXPECT_EQ(parse_selector(text).value().requirements, want) << text;
  for (const char* text : {",", "a,", "=a", "!", "!a=b", "a=b=c", "a b", "a in x", "a in (x", "a in (x) y", "a>1"}) {
    EXPECT_FALSE(parse_selector(text)) << text;
  }
}

TEST(Foreign, ABrokenKeyLeavesTheOtherParts) {
  std::map<std::string, bool> good;
  for (const ForeignPart& part : read_foreign("ConfigMap", config_map("{", "{}"), "f")) {
    good[part.name] = part.settings.has_value();
  }
  EXPECT_EQ(good, (std::map<std::string, bool>{{"ConfigMap slo-controller-config", true},
                                               {"ConfigMap slo-controller-config colocation-config", false},
                                               {"ConfigMap slo-controller-config resource-threshold-config", true}}));
}

TEST(Foreign, ARatioFromTheApiServerKeepsItsFraction) {
  const auto object = parse_json(R"({"metadata": {"name": "a", "annotations": {}}, "spec": {"config": {"evictionConfig":
      {"reclaimedResourcesEvictionConfig": {"evictionThreshold":
        {"resource.katalyst.kubewharf.io/reclaimed_memory": 1.15}}}}}})",
                                 admin_qos_mask());
  const Foreign part = read_foreign("AdminQoSConfiguration", object.value(), "f").at(0).settings.value();
  const auto policy = combine(with_translated({}, translate({&part, 1})), "worker-1", {});
  EXPECT_EQ(policy.value().eviction.reclaimed_resources.memory.above, 115_pct);
}

// What a plugin that is off was told does not matter.
Policy without_idle_settings(Policy policy) {
  const auto clear = [](auto&... rules) {
    ((rules = std::optional<bool>(rules.enabled) == false ? std::remove_cvref_t<decltype(rules)>{} : rules), ...);
  };
  EvictionPolicy& eviction = policy.eviction;
  clear(eviction.reclaimed_resources.cpu, eviction.reclaimed_resources.memory);
  clear(eviction.batch_memory_usage, eviction.reclaimed_resources, eviction.memory_usage, eviction.cpu_starvation,
        eviction.cpu_usage);
  if (policy.cpu.suppression.means == SuppressionPolicy::Means::none) policy.cpu.suppression = {};
  return policy;
}

Tree random_strategy(std::mt19937& random) {
  constexpr std::tuple<std::string_view, std::int64_t, std::int64_t> kFields[] = {
      {"cpuSuppressThresholdPercent", 0, 100},
      {"cpuSuppressMinPercent", 0, 100},
      {"memoryEvictThresholdPercent", 50, 100},
      {"memoryEvictLowerPercent", 0, 49},
      {"cpuEvictThresholdPercent", 50, 100},
      {"cpuEvictLowerPercent", 0, 49},
      {"cpuEvictBESatisfactionLowerPercent", 0, 70},
      {"cpuEvictBESatisfactionUpperPercent", 40, 100},
      {"cpuEvictBEUsageThresholdPercent", 0, 100},
      {"cpuEvictTimeWindowSeconds", 1, 100'000},
      {"cpuAllocatableEvictThresholdPercent", 100, 200},
      {"cpuAllocatableEvictLowerPercent", 0, 99},
      {"memoryAllocatableEvictThresholdPercent", 100, 200},
      {"memoryAllocatableEvictLowerPercent", 0, 99},
      {"evictEnabledPriorityThreshold", -9, 9999},
      {"allocatableEvictPriorityThreshold", 0, 7999},
  };
  Tree strategy = Tree::map();
  if (random() % 2 == 0) strategy.add("enable", random() % 4 != 0);
  for (const auto& [key, least, most] : kFields) {
    if (random() % 2 == 0) strategy.add(key, std::uniform_int_distribution(least, most)(random));
  }
  return strategy;
}

TEST(Foreign, AnEntryOverTheClusterIsAllThatItsNodesGet) {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same cases on every run.
  for (int round = 0; round < 100; ++round) {
    const Tree cluster = random_strategy(random);
    Tree merged = random_strategy(random);
    Tree entries = Tree::list();
    for (Tree entry : {merged, random_strategy(random)}) {
      entry.add("nodeSelector", Tree::map());
      entries.push(entry);
    }
    for (const Tree& field : cluster.children) {
      if (merged.find(field.key) == nullptr) merged.push(field);
    }
    const std::string layered = to_json(Tree::map({{"clusterStrategy", cluster}, {"nodeStrategies", entries}}));
    const std::string flat = to_json(Tree::map({{"clusterStrategy", merged}}));
    EXPECT_TRUE(without_idle_settings(policy_under(config_map("", layered)).value()) ==
                without_idle_settings(policy_under(config_map("", flat)).value()))
        << layered;
  }
}

}  // namespace
}  // namespace sublet
