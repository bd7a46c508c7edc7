#pragma once

#include "formats/field.h"
#include "model/policy.h"

namespace sublet::formats {

inline constexpr std::size_t kMostDiskRules = 32;
inline constexpr std::int64_t kMostDiskOperations = 1'000'000'000;

void read_system(const Field& field, SystemPolicy& system);

// A list takes the place of an earlier one.
void read_io(const Field& field, std::vector<DiskRule>& batch, DiskCapPolicy& cap);

Result<std::string> parse_disk_name(std::string_view text);

}  // namespace sublet::formats
