#pragma once

#include "syntax/tree.h"

namespace sublet::cli {

// What `sublet plan --diff -o json` prints, from two documents of `sublet plan`. A new reason alone is no change.
Tree diff_plans(const Tree& before, const Tree& after);

std::string plan_diff_for_people(const Tree& diff);

}  // namespace sublet::cli
