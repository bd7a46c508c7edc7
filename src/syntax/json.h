#pragma once

#include <string_view>
#include <vector>

#include "base/error.h"
#include "syntax/tree.h"

namespace sublet {

// The fields to keep. One that names no parts keeps all beneath it, and a list's items share the list's mask.
struct FieldMask {
  std::string_view name;
  std::vector<FieldMask> parts;
};

// Strict JSON from a program, quickly and without positions. What `mask` leaves out is never copied.
Result<Tree> parse_json(std::string_view text, const FieldMask& mask = {});

}  // namespace sublet
