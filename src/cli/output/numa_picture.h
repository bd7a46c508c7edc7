#pragma once

#include "syntax/tree.h"

namespace sublet::cli {

// The result of `numa plan` or `numa show`, for people.
std::string numa_picture(const Tree& document);

}  // namespace sublet::cli
