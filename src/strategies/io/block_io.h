#pragma once

#include "strategies/strategy.h"

namespace sublet::strategies {

inline constexpr std::string_view kEveryDisk = "*";
inline constexpr std::size_t kMostDiskRules = 32;
inline constexpr std::int64_t kMostDiskOperations = 1'000'000'000;

// What batch may do on a disk. Zero sets nothing.
struct DiskRule {
  std::string device;  // "/dev/sda", "8:0" or kEveryDisk.
  std::int64_t weight = 0;
  Bytes read_bytes;  // A second, as are the rest.
  Bytes write_bytes;
  std::int64_t read_operations = 0;
  std::int64_t write_operations = 0;

  friend bool operator==(const DiskRule&, const DiskRule&) = default;
};

// Batch's weight and fixed limits on each disk.
struct BlockIo {
  static constexpr bool kOutlivesPolicy = true;

  std::vector<DiskRule> disks;

  static void describe(const Schema<BlockIo>& spec);
  [[nodiscard]] Plan propose(const Round& round) const;
  bool operator==(const BlockIo&) const = default;
};

Result<std::string> parse_disk_name(std::string_view text);

}  // namespace sublet::strategies
