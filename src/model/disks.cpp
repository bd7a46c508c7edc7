#include "model/disks.h"

#include <algorithm>

#include "base/text.h"

namespace sublet {

std::string to_string(Device device) { return fmt::format("{}:{}", device.major_number, device.minor_number); }

std::optional<Device> parse_device(std::string_view text) {
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos) return std::nullopt;
  const std::int64_t first = parse_integer(text.substr(0, colon)).value_or(-1);
  const std::int64_t second = parse_integer(text.substr(colon + 1)).value_or(-1);
  if (first < 1 || first >= 1 << 12 || second < 0 || second >= 1 << 20) return std::nullopt;
  return Device{static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(second)};
}

Flow flow_of(const std::vector<DiskUse>& uses, Device device, DiskAccess access) {
  const auto found = std::ranges::find(uses, device, &DiskUse::device);
  return found != uses.end() ? found->flows.at(access) : Flow{};
}

}  // namespace sublet
