#include <algorithm>

#include "base/text.h"
#include "objects/selector_reader.h"
#include "policy/foreign/embedded_json.h"
#include "policy/foreign/koordinator_strategies.h"
#include "policy/foreign/parts.h"
#include "policy/foreign/policy_writer.h"

namespace sublet {
namespace {

constexpr std::string_view kColocation = "colocation-config";

struct Feature {
  std::string_view key;                     // In the ConfigMap.
  std::string_view slo_field;               // In a NodeSLO, if it is there.
  Tree (*spec)(std::span<const Settings>);  // Null for one that has no effect here.
  std::string_view word;                    // For the names of policies, or for what sublet lacks.
  bool is_flat = false;                     // It has its fields and "nodeConfigs" at the top.
};

constexpr Feature kFeatures[] = {
    {kColocation, "", colocation_spec, "colocation", true},
    {"resource-threshold-config", "resourceUsedThresholdWithBE", threshold_spec, "thresholds"},
    {"cpu-burst-config", "cpuBurstStrategy", burst_spec, "burst"},
    {"resource-qos-config", "resourceQOSStrategy", resource_qos_spec, "qos"},
    {"system-config", "systemStrategy", system_spec, "system"},
    {"host-application-config", "hostApplications", nullptr, "host applications"},
    {"cpu-normalization-config", "", nullptr, "CPU normalization"},
    {"resource-amplification-config", "", nullptr, "resource amplification"},
};

std::string lacking(const Feature& feature) { return fmt::format("sublet does not translate {}", feature.word); }

SloKey read_layers(const Feature& feature, const Settings& top) {
  const Settings cluster = feature.is_flat ? top : top.part("clusterStrategy");
  const std::string_view list = feature.is_flat ? "nodeConfigs" : "nodeStrategies";
  SloKey read{std::string(feature.key), feature.spec(std::array{cluster})};
  if (top[list].tree().children.size() > kMostSelectors) {
    top[list].fault(fmt::format("more than the limit of {} entries", kMostSelectors));
    return read;
  }
  for (const Settings& entry : top.items(list)) {
    SloKey::Entry made{text_of(entry["name"]), read_selector(entry["nodeSelector"]),
                       feature.spec(std::array{cluster, entry})};
    if (entry["nodeSelector"]) {
      read.entries.push_back(std::move(made));
    } else {
      top.note(list,
               fmt::format("entry {} has no effect: without a nodeSelector it selects no node", quote(made.name)));
    }
  }
  return read;
}

ForeignPart read_key(const Feature& feature, const Tree& config_map, std::string_view file) {
  Faults faults;
  const Field text = Field(config_map, file, faults)["data"][feature.key];
  const Tree holder = Tree::map({{feature.key, read_embedded_json(text, faults, file)}});
  ReadLog read_log(ReadLog::Case::any);
  SloKey read = read_layers(feature, {Field(holder, file, faults)[feature.key], std::string(feature.key), read_log});
  return part_of({fmt::format("ConfigMap {} {}", kSloConfigMap, feature.key), std::move(read), read_log.notes()},
                 faults);
}

// What Koordinator does whatever its configuration says, and what of sublet's own it does not do.
Tree common_spec() {
  Tree spec = Tree::map({
      {"classes", Tree::map({{"by", Tree::list({"koordinatorLabel"})}})},
      {"lending", Tree::map()},
      {"cpu", Tree::map({{"batchPriority", "weight"}, {"cap", off()}})},
      {"memory", off()},
      {"eviction", Tree::map({{"podAnnotations", true}})},
      {"annotations", Tree::map({{"use", "trusted"}})},
  });
  for (const Feature& feature : kFeatures) {
    if (feature.spec != nullptr) lay_over(spec, feature.spec({}));
  }
  return spec;
}

void add_entries(const SloKey& read, Translation& translation) {
  const Feature& feature = *std::ranges::find(kFeatures, read.key, &Feature::key);
  for (std::int64_t index = 0; const auto& [name, nodes, spec] : read.entries) {
    const PolicyHead head{fmt::format("koordinator-{}-{}{}{}", feature.word, index + 1, name.empty() ? "" : "-", name),
                          kSelectorPriority - index, nodes};
    ++index;
    translation.policies.push_back(
        {fmt::format("{}, entry {}", read.key, name.empty() ? std::to_string(index) : quote(name)),
         policy_document(head, spec)});
  }
}

void add_node_slo(const NodeSlo& slo, Tree spec, const std::set<std::string_view>& keys, Translation& translation) {
  for (const Feature& feature : kFeatures) {
    const auto given = slo.specs.find(feature.key);
    if (given == slo.specs.end()) continue;
    if (keys.contains(feature.key)) {
      translation.notes.push_back(
          fmt::format("NodeSLO spec.{} has no effect: the ConfigMap's {} wins", feature.slo_field, feature.key));
    } else {
      lay_over(spec, given->second);
    }
  }
  if (spec.children.empty()) return;
  translation.policies.push_back(
      {fmt::format("NodeSLO {}", slo.node),
       policy_document({"koordinator-slo-" + slo.node, kNamedNodePriority, {}, {slo.node}}, spec)});
}

void note_what_needs_lending(Translation& translation) {
  const auto note = [&](std::string_view setting) {
    translation.notes.push_back(fmt::format("{} has no effect unless {} enables lending", setting, kColocation));
  };
  for (const TranslatedPolicy& policy : translation.policies) {
    const Tree& eviction = policy.document["spec"]["eviction"];
    if (eviction["reclaimedResources"]["enabled"].text == "true") note("allocatableEvictPriorityThreshold");
    if (eviction["cpuStarvation"]["supply"].text == "lendable") note("cpuEvictPolicy evictByAllocatable");
  }
}

}  // namespace

std::vector<ForeignPart> read_slo_config(const Tree& config_map, std::string_view file) {
  Faults faults;
  ReadLog read_log;
  const Settings data(Field(config_map, file, faults)["data"], std::string(kSloConfigMap), read_log);
  std::vector<ForeignPart> parts;
  for (const Feature& feature : kFeatures) {
    if (feature.spec == nullptr) {
      data.decline({feature.key}, lacking(feature));
    } else if (data[feature.key]) {
      parts.push_back(read_key(feature, config_map, file));
    }
  }
  parts.push_back(part_of({fmt::format("ConfigMap {}", kSloConfigMap), SloConfig{}, read_log.notes()}, faults));
  return parts;
}

ForeignPart read_node_slo(const Tree& object, std::string_view file) {
  Faults faults;
  ReadLog read_log;
  const Field root(object, file, faults);
  const Settings spec(root["spec"], "NodeSLO spec", read_log);
  NodeSlo slo{root["metadata"]["name"].required("name: worker-1").parsed(parse_object_name).value_or("")};
  spec.decline({"extensions"}, "sublet has no such plugins");
  for (const Feature& feature : kFeatures) {
    if (feature.slo_field.empty()) continue;
    if (feature.spec == nullptr) {
      spec.decline({feature.slo_field}, lacking(feature));
    } else if (spec[feature.slo_field]) {
      slo.specs[feature.key] = feature.spec(std::array{spec.part(feature.slo_field)});
    }
  }
  return part_of({fmt::format("NodeSLO {}", slo.node), std::move(slo), read_log.notes()}, faults);
}

std::vector<ForeignPart> read_node_overrides(const Tree& node, std::string_view file) {
  const std::string name = parse_object_name(node["metadata"]["name"].text).value_or("");
  Tree lending = Tree::map();
  std::vector<std::string> notes;
  const auto ignore = [&](std::string_view mark, std::string_view why) {
    notes.push_back(fmt::format("{} has no effect on Node {}: {}", mark, name, why));
  };

  if (const Tree& annotation = node["metadata"]["annotations"][kColocationAnnotation]; !annotation.is_null()) {
    Faults faults;
    ReadLog read_log(ReadLog::Case::any);
    const Tree json = read_embedded_json(Field(annotation, file, faults), faults, file);
    const Tree given = lending_given_by({Field(json, file, faults), std::string(kColocationAnnotation), read_log});
    if (const auto checked = faults.result()) {
      lending = given;
      notes = read_log.notes();
    } else {
      ignore(kColocationAnnotation, first_line(checked.error().message));
    }
  }
  if (!node["metadata"]["annotations"][kThirdPartyAnnotation].is_null()) {
    ignore(kThirdPartyAnnotation, "what runs outside pods counts by its use");
  }
  for (const std::string_view resource : {"cpu", "memory"}) {
    const std::string mid_label = fmt::format("node.koordinator.sh/mid-static-{}-reserved-ratio", resource);
    if (!node["metadata"]["labels"][mid_label].is_null()) {
      notes.push_back(fmt::format("{} has no effect: sublet advertises no mid resources", mid_label));
    }
    const std::string label = fmt::format("node.koordinator.sh/{}-reclaim-ratio", resource);
    const Tree& text = node["metadata"]["labels"][label];
    if (text.is_null()) continue;
    const auto ratio = parse_ratio(text.text);
    if (!ratio) {
      ignore(label, ratio.error().message);
      continue;
    }
    if (*ratio > 100_pct) notes.push_back(fmt::format("{} is taken as 1, the most that a QoSPolicy allows", label));
    const BasisPoints whole_percents = *ratio / 100 * 100;
    lay_over(lending,
             Tree::map({{fmt::format("{}Margin", resource), written(at_least_zero(100_pct - whole_percents))}}));
  }
  if (name.empty() || (lending.children.empty() && notes.empty())) return {};
  const Tree spec = lending.children.empty() ? Tree::map() : Tree::map({{"lending", lending}});
  return {part_of({fmt::format("Node {}", name), NodeOverrides{name, spec}, std::move(notes)}, {})};
}

Translation translate_koordinator(ForeignParts parts) {
  Translation translation;
  const Tree common = common_spec();
  Tree cluster = common;
  bool has_config_map = false;
  std::set<std::string_view> keys;
  for (const ForeignSettings* part : parts) {
    const auto* key = std::get_if<SloKey>(&part->content);
    if (key == nullptr && !std::holds_alternative<SloConfig>(part->content)) continue;
    has_config_map = true;
    std::ranges::copy(part->notes, std::back_inserter(translation.notes));
    if (key == nullptr) continue;
    keys.insert(key->key);
    lay_over(cluster, key->spec);
    add_entries(*key, translation);
  }
  if (has_config_map) {
    translation.policies.push_back(
        {fmt::format("ConfigMap {}", kSloConfigMap), policy_document({"koordinator"}, cluster)});
  }

  const bool lends = cluster["lending"]["enabled"].text == "true";
  for (const ForeignSettings* part : parts) {
    if (const auto* slo = std::get_if<NodeSlo>(&part->content)) {
      add_node_slo(*slo, has_config_map ? Tree::map() : common, keys, translation);
    } else if (const auto* own = std::get_if<NodeOverrides>(&part->content); own != nullptr && lends) {
      if (!own->spec.children.empty()) {
        const PolicyHead head{"koordinator-node-" + own->node, kNamedNodePriority, {}, {own->node}};
        translation.policies.push_back(
            {fmt::format("the labels and annotations of Node {}", own->node), policy_document(head, own->spec)});
      }
    } else {
      continue;
    }
    std::ranges::copy(part->notes, std::back_inserter(translation.notes));
  }
  if (!lends) note_what_needs_lending(translation);
  return translation;
}

}  // namespace sublet
