#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "syntax/tree.h"

// What a word without quotes means to Kubernetes, which reads YAML 1.1 and passes it on as JSON.
namespace sublet {

// A number with a fraction counts as text.
Tree::Kind kind_of_plain(std::string_view text);

// 010 is 8, and 0x10, 1_000, +5, 5.0 and 2.592e+06 are whole numbers too.
std::optional<std::int64_t> plain_integer(std::string_view text);

// "yes", "on" and "y" are true as well.
std::optional<bool> plain_boolean(std::string_view text);

// A word that YAML 1.1 gives no meaning, or a number with a unit.
bool needs_no_quotes(std::string_view text);

}  // namespace sublet
