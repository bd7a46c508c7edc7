#pragma once

#include <initializer_list>
#include <string_view>

#include "base/error.h"
#include "syntax/tree.h"

namespace sublet {

// The one document of these kinds in a file: alone, among others, in a List, or under a ConfigMap's `data`, which is
// where a cluster keeps it. A lone document of another kind is given too, for its reader to judge.
Result<Tree> find_configuration(std::string_view text, std::string_view file,
                                std::initializer_list<std::string_view> kinds);

// Gives a tree that was read from the string `holder` the positions that it has in the holder's file.
void move_into_file(Tree& tree, const Tree& holder);
Position in_file(Position inner, const Tree& holder);

}  // namespace sublet
