#pragma once

#include <string>

#include "syntax/tree.h"

namespace sublet {

// Each ends with a newline.
std::string to_json(const Tree& tree);
std::string to_json_line(const Tree& tree);
std::string to_yaml(const Tree& tree);

// YAML for people to keep and edit: text is in quotes only where it could be taken for something else.
std::string to_manifest(const Tree& object);

// One line, whatever `text` holds.
std::string to_yaml_comment(std::string_view text);

}  // namespace sublet
