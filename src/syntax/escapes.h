#pragma once

#include <string>
#include <string_view>

namespace sublet {

// JSON escapes a character beyond U+FFFF as a surrogate pair, which YAML refuses. This makes such JSON valid YAML.
std::string join_surrogate_pairs(std::string_view json);

}  // namespace sublet
