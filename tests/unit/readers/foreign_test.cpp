#include "policy/foreign/foreign.h"
#include "builders.h"

#include <gtest/gtest.h>

#include <list>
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
  EXPECT_EQ(
      parse_document(policy.value().specs.back(), "").value()["eviction"]["reclaimedResources"]["memory"]["above"].text,
      "115%");
}

// What a plugin or a limit that is off was told does not matter.
void drop_idle_sections(const std::vector<Tree*>& layers) {
  std::set<std::string> keys;
  for (const Tree* layer : layers) {
    for (const Tree& section : layer->children) {
      if (section.kind == Tree::Kind::map) keys.insert(section.key);
    }
  }
  for (const std::string& key : keys) {
    std::vector<Tree*> sections;
    bool is_idle = false;
    for (Tree* layer : layers) {
      if (layer->find(key) == nullptr) continue;
      const Tree& section = *sections.emplace_back(&layer->at(key));
      if (!section["enabled"].is_null()) is_idle = !section["enabled"].is_true();
      if (!section["by"].is_null()) is_idle = section["by"].text == "none";
    }
    drop_idle_sections(sections);
    for (Tree* section : sections) {
      if (is_idle)
        std::erase_if(section->children, [](const Tree& each) { return each.key != "enabled" && each.key != "by"; });
    }
  }
}

Policy without_idle_settings(const Policy& policy) {
  std::list<Tree> specs;
  std::vector<Tree*> layers;
  layers.reserve(policy.specs.size());
  for (const std::string& spec : policy.specs) layers.push_back(&specs.emplace_back(parse_document(spec, "").value()));
  drop_idle_sections(layers);
  Policy rest;
  for (const Tree& spec : specs) configure(rest, to_json_line(spec));
  return values_of(rest);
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
