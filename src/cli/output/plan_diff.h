#pragma once

#include "syntax/tree.h"

namespace sublet::cli {

// What `sublet plan --diff -o json` prints, from two documents of `sublet plan`. A new reason alone is no change.
formats::Tree diff_plans(const formats::Tree& before, const formats::Tree& after);

std::string plan_diff_for_people(const formats::Tree& diff);

}  // namespace sublet::cli
