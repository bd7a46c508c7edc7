#pragma once

#include "syntax/tree.h"

namespace sublet::cli {

// The result of `numa plan` or `numa show`, for people.
std::string numa_picture(const formats::Tree& document);

}  // namespace sublet::cli
