#include "formats/system_reader.h"

#include <algorithm>

#include "base/quantity.h"
#include "base/text.h"

namespace sublet::formats {
namespace {

// The kernel refuses a limit of one.
DiskRule read_disk_rule(const Field& field) {
  field.allow_only({"device", "weight", "readBytes", "writeBytes", "readOperations", "writeOperations"});
  const auto bytes = [&](std::string_view key) {
    const Bytes amount = field[key].parsed(parse_memory).value_or(Bytes{});
    return amount > Bytes{} ? std::max(amount, Bytes{2}) : amount;
  };
  return {field["device"].required("device: /dev/sda").parsed(parse_disk_name).value_or(""),
          field["weight"].integer(1, 1000).value_or(0),
          bytes("readBytes"),
          bytes("writeBytes"),
          field["readOperations"].integer(2, kMostDiskOperations).value_or(0),
          field["writeOperations"].integer(2, kMostDiskOperations).value_or(0)};
}

}  // namespace

Result<std::string> parse_disk_name(std::string_view text) {
  constexpr std::string_view kFolder = "/dev/";
  if (const auto device = parse_device(text)) return to_string(*device);
  const bool is_path =
      text.starts_with(kFolder) && text.size() <= 64 && is_alphanumeric_or(text.substr(kFolder.size()), "-");
  if (is_path || text == kEveryDisk) return std::string(text);
  return fail(R"({} is not a disk; write it like "/dev/sda" or "8:0", or "*" for every one)", quote(text));
}

void read_system(const Field& field, SystemPolicy& system) {
  field.allow_only({"minFree", "watermarkScaleFactor", "memcgReaper"});
  set_if_given(system.min_free, field["minFree"].parsed(parse_percent, 0_pct, 100_pct));
  set_if_given(system.watermark_scale_factor, field["watermarkScaleFactor"].integer(0, 10'000));
  if (const auto choice = field["memcgReaper"].one_of({"unchanged", "enabled", "disabled"})) {
    system.memcg_reaper = *choice == 0 ? std::nullopt : std::optional(*choice == 1);
  }
}

void read_io(const Field& field, std::vector<DiskRule>& batch, DiskCapPolicy& cap) {
  field.allow_only({"batch", "cap"});
  field["cap"].allow_only({"enabled", "minimum"});
  set_if_given(cap.enabled, field["cap"]["enabled"].boolean());
  set_if_given(cap.minimum, field["cap"]["minimum"].parsed(parse_percent, 1_pct, 75_pct));
  const Field list = field["batch"];
  if (!list) return;
  batch.clear();
  if (list.tree().children.size() > kMostDiskRules) {
    return list.fault(fmt::format(R"(more than the limit of {}; "*" is every disk)", kMostDiskRules));
  }
  for (const Field& item : list.items()) {
    DiskRule rule = read_disk_rule(item);
    if (!rule.device.empty() && std::ranges::count(batch, rule.device, &DiskRule::device) > 0) {
      item["device"].fault(fmt::format("{} is named twice; remove one", quote(rule.device)));
    }
    batch.push_back(std::move(rule));
  }
}

}  // namespace sublet::formats
