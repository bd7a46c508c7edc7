#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "objects/node_reader.h"
#include "policy/policy_set.h"
#include "syntax/json.h"

// Koordinator's and Katalyst's configuration, translated into QoSPolicy documents. `convert` prints these, and `plan`
// and the agent combine them like any others, so the three cannot disagree.
namespace sublet {

inline constexpr std::string_view kSloConfigMap = "slo-controller-config";

struct ForeignSettings;
using Foreign = std::shared_ptr<const ForeignSettings>;

// What is good or bad as one: an object, or one key of the ConfigMap.
struct ForeignPart {
  std::string name;  // The same for each version of it, so that a bad one can give way to the last good one.
  Result<Foreign> settings;
  Foreign stand_in;  // For a bad one that was never good, where a weaker part would otherwise evict in its place.
};

// The parts of Koordinator's ConfigMap, a NodeSLO or an AdminQoSConfiguration, and what a Node's labels and
// `kColocationAnnotation` say to Koordinator. Any other object has none. `file` is the name that errors give.
std::vector<ForeignPart> read_foreign(std::string_view kind, const Tree& object, std::string_view file);

FieldMask slo_config_map_mask();
FieldMask node_slo_mask();
FieldMask admin_qos_mask();

struct TranslatedPolicy {
  std::string origin;  // For people.
  Tree document;       // Its priority is negative, so that a user's own policy wins.
};

struct Translation {
  std::vector<TranslatedPolicy> policies;  // The weakest first.
  std::vector<std::string> notes;          // Each setting that has no effect here, or another effect, once.
};

// The order of `parts` does not matter. Nodes alone give no policy.
Translation translate(std::span<const Foreign> parts);

// The user's own policies, and the translated ones whose names those do not take. Ready for `combine`.
std::vector<PolicyObject> with_translated(std::vector<PolicyObject> own, const Translation& translation);

// What Katalyst says is lendable, for `Node::reported`. An amount that is absent is unknown.
Resources read_custom_node_resource(const Field& object);
FieldMask custom_node_resource_mask();

}  // namespace sublet
