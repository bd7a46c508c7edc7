#pragma once

#include <optional>

#include "base/units.h"

namespace sublet {

// Settings of the whole kernel. Zero, or nothing, leaves one unchanged.
struct SystemPolicy {
  BasisPoints min_free;  // Of capacity.
  std::int64_t watermark_scale_factor = 0;
  std::optional<bool> memcg_reaper;

  friend bool operator==(const SystemPolicy&, const SystemPolicy&) = default;
};

}  // namespace sublet
