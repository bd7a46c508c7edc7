#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.h"
#include "base/units.h"

namespace sublet {

// A block device's number.
struct Device {
  std::uint32_t major_number = 0;
  std::uint32_t minor_number = 0;

  friend auto operator<=>(Device, Device) = default;
};

// "8:0".
std::string to_string(Device device);
std::optional<Device> parse_device(std::string_view text);

// Reads or writes: in a second, or as running totals.
struct Flow {
  Bytes bytes;
  std::int64_t operations = 0;

  // Less is too little to harm anybody, even on a spinning disk.
  [[nodiscard]] bool is_busy() const { return bytes >= 2_MiB || operations >= 50; }
};

enum DiskAccess : std::size_t { kReads, kWrites };

struct DiskUse {
  Device device;
  std::array<Flow, 2> flows{};  // By DiskAccess.
};

// No flow where the device is not among them.
Flow flow_of(const std::vector<DiskUse>& uses, Device device, DiskAccess access);

struct Disk {
  enum class Weighing { none, cost_model, bfq };

  Device device;
  std::vector<std::string> names;  // Its own first, and then its partitions' and every number.
  bool is_physical = false;
  std::string scheduler;
  Weighing weighing = Weighing::none;
  bool is_counted = true;  // By cgroup. On v1, since Linux 6.10, that begins with the disk's first limit.
  std::array<Flow, 2> flows{};
  std::optional<Duration> latency;  // Of its mean request.
};

}  // namespace sublet
