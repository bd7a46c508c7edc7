#pragma once

#include "base/error.h"
#include "syntax/tree.h"

namespace sublet {

// An element is a map of its attributes, with its name under "<name>", its text under "<text>" and a list of its
// elements under "<within>". The limits are those of parse_documents.
Result<Tree> parse_xml(std::string_view saved, std::string_view file);

}  // namespace sublet
