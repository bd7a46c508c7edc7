#pragma once

#include <string>

#include "formats/tree.h"

namespace sublet::formats {

// Each ends with a newline.
std::string to_json(const Tree& tree);
std::string to_json_line(const Tree& tree);
std::string to_yaml(const Tree& tree);

}  // namespace sublet::formats
