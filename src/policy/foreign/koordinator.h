#pragma once

#include "policy/foreign/parts.h"

namespace sublet {

std::vector<ForeignPart> read_slo_config(const Tree& config_map, std::string_view file);
ForeignPart read_node_slo(const Tree& object, std::string_view file);
// None for a Node that says nothing. What cannot be read is noted and ignored, as Koordinator ignores it.
std::vector<ForeignPart> read_node_overrides(const Tree& node, std::string_view file);

Translation translate_koordinator(ForeignParts parts);

}  // namespace sublet
