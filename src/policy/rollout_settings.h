#pragma once

#include "syntax/tree.h"

// The settings that a policy with steps rolls out.
namespace sublet {

// What a revision holds of a spec, with its keys in order: all but selectors, `drain` and the like, which act at once.
Tree settings_in(const Tree& spec);
Tree with_settings(Tree spec, const Tree& settings);

// True when the two differ only in what one pod can have and its neighbour not.
bool differ_only_per_pod(Tree settings, Tree other);

}  // namespace sublet
