#pragma once

#include "policy/foreign/parts.h"
#include "policy/foreign/settings.h"

namespace sublet {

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
