#include "policy/foreign/foreign.h"

#include <algorithm>

#include "objects/amounts_reader.h"
#include "policy/foreign/parts.h"

namespace sublet {

std::vector<ForeignPart> read_foreign(std::string_view kind, const Tree& object, std::string_view file) {
  if (kind == "ConfigMap" && object["metadata"]["name"].text == kSloConfigMap) return read_slo_config(object, file);
  if (kind == "NodeSLO") return {read_node_slo(object, file)};
  if (kind == "Node") return read_node_overrides(object, file);
  if (kind == "AdminQoSConfiguration") return {read_admin_qos(object, file)};
  if (kind == kEvictionConfiguration && object["apiVersion"].text.starts_with("config.katalyst.kubewharf.io/")) {
    return {read_eviction_configuration(object, file)};
  }
  return {};
}

FieldMask slo_config_map_mask() { return {"", {{"metadata", {{"name"}, {"namespace"}, {"uid"}}}, {"data"}}}; }

FieldMask node_slo_mask() { return {"", {{"metadata", {{"name"}, {"uid"}}}, {"spec"}}}; }

FieldMask admin_qos_mask() { return {"", {{"metadata", {{"name"}, {"namespace"}, {"uid"}}}, {"spec"}}}; }

Translation translate(std::span<const Foreign> parts) {
  std::vector<const ForeignSettings*> sorted;
  for (const Foreign& part : parts) sorted.push_back(part.get());
  std::ranges::sort(sorted, {}, &ForeignSettings::name);

  Translation translation = translate_koordinator(sorted);
  Translation katalyst = translate_katalyst(sorted);
  if (translation.policies.empty()) {
    translation = std::move(katalyst);
  } else if (!katalyst.policies.empty()) {
    // Laid over one another, they would evict as neither product does.
    translation.notes.emplace_back("AdminQoSConfiguration has no effect beside Koordinator's configuration");
  }
  std::ranges::stable_sort(translation.policies, {}, [](const TranslatedPolicy& policy) {
    return policy.document["spec"]["priority"].integer();
  });
  std::ranges::sort(translation.notes);
  translation.notes.erase(std::ranges::unique(translation.notes).begin(), translation.notes.end());
  return translation;
}

std::vector<PolicyObject> with_translated(std::vector<PolicyObject> own, const Translation& translation) {
  std::set<std::string> taken;
  for (const PolicyObject& policy : own) taken.insert(policy.name);
  Faults none;
  for (const auto& [origin, document] : translation.policies) {
    if (taken.contains(document["metadata"]["name"].text)) continue;
    own.push_back(read_policy_object(Field(document, origin, none)));
  }
  return own;
}

Resources read_custom_node_resource(const Field& object) {
  return read_lent_amounts(object["status"]["resources"]["allocatable"], NameSet::reclaimed);
}

FieldMask custom_node_resource_mask() {
  return {"", {{"metadata", {{"name"}, {"uid"}}}, {"status", {{"resources", {{"allocatable"}}}}}}};
}

}  // namespace sublet
