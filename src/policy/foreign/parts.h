#pragma once

#include <map>
#include <variant>

#include "policy/foreign/foreign.h"
#include "policy/foreign/settings.h"

// What foreign objects come to once they are read. A `spec` is all or part of a QoSPolicy's.
namespace sublet {

// Koordinator's ConfigMap is there, whatever it holds.
struct SloConfig {};

// One of its keys.
struct SloKey {
  struct Entry {
    std::string name;
    Selector nodes;
    Tree spec;
  };

  std::string key;
  Tree spec;
  std::vector<Entry> entries;  // The first that selects a node takes the place of `spec`.
};

struct NodeSlo {
  std::string node;
  std::map<std::string_view, Tree> specs;  // By the ConfigMap's key for the same settings.
};

// A Node's own say in what Koordinator lends.
struct NodeOverrides {
  std::string node;
  Tree spec;
};

struct AdminQos {
  std::string space;
  std::string name;
  std::vector<std::string> node_names;
  Selector nodes;
  std::int64_t priority = 0;
  Tree spec;
  std::string kind;
};

struct ForeignSettings {
  std::string name;
  std::variant<SloConfig, SloKey, NodeSlo, NodeOverrides, AdminQos> content;
  std::vector<std::string> notes;
};

using ForeignParts = std::span<const ForeignSettings* const>;

inline ForeignPart part_of(ForeignSettings settings, const Faults& faults) {
  ForeignPart part{settings.name, std::make_shared<const ForeignSettings>(std::move(settings))};
  if (const auto checked = faults.result(); !checked) part.settings = std::unexpected(checked.error());
  return part;
}

// Koordinator.
std::vector<ForeignPart> read_slo_config(const Tree& config_map, std::string_view file);
ForeignPart read_node_slo(const Tree& object, std::string_view file);
// None for a Node that says nothing. What cannot be read is noted and ignored, as Koordinator ignores it.
std::vector<ForeignPart> read_node_overrides(const Tree& node, std::string_view file);

Translation translate_koordinator(ForeignParts parts);

// Katalyst.
inline constexpr std::string_view kEvictionConfiguration = "EvictionConfiguration";

ForeignPart read_admin_qos(const Tree& object, std::string_view file, std::string_view kind = "AdminQoSConfiguration");
// Katalyst has merged this kind into that one, but its examples still use it.
ForeignPart read_eviction_configuration(Tree object, std::string_view file);

// An AdminQoSConfiguration's `spec.config` over Katalyst's defaults. Every field that has an effect is written out,
// since one such object applies to a node and hides the others.
Tree admin_qos_spec(const Settings& config);
// One that lends nothing new and evicts nobody.
Tree harmless_admin_qos_spec();

Translation translate_katalyst(ForeignParts parts);

}  // namespace sublet
