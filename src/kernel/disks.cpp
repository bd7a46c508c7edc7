#include "kernel/disks.h"

#include <algorithm>

#include "base/file.h"
#include "base/text.h"

namespace sublet::kernel {
namespace {

std::optional<Device> number_in(const std::string& folder) {
  return parse_device(trim(read_file(folder + "/dev", 4_KiB).value_or("")));
}

// "none [mq-deadline] kyber"
std::string scheduler_in(const std::string& folder) {
  const std::string text = read_file(folder + "/queue/scheduler", 4_KiB).value_or("");
  const std::size_t open = text.find('[');
  return open != std::string::npos ? text.substr(open + 1, text.find(']') - open - 1) : "none";
}

std::vector<DirectoryEntry> entries_of(const std::string& folder) {
  return list_directory(folder).value_or(std::vector<DirectoryEntry>{});
}

}  // namespace

std::vector<Disk> read_disks(const std::string& io_root, const std::string& sysfs) {
  // "8:0 enable=1 ctrl=auto ..."
  const std::string costed = '\n' + read_file(io_root + "/io.cost.qos").value_or("");
  const auto counted_on_v1 = read_file(io_root + "/blkio.throttle.io_serviced");
  std::vector<Disk> disks;
  for (const DirectoryEntry& entry : entries_of(sysfs)) {
    const std::string folder = sysfs + '/' + entry.name;
    const auto device = number_in(folder);
    if (!device || entry.name.starts_with("zram")) continue;  // Holding back swap to memory would help nobody.
    Disk disk{
        *device, {"/dev/" + entry.name, to_string(*device)}, is_directory(folder + "/device"), scheduler_in(folder)};
    for (const DirectoryEntry& part : entries_of(folder)) {
      const auto number = part.name.starts_with(entry.name) ? number_in(folder + '/' + part.name) : std::nullopt;
      if (number) disk.names.insert(disk.names.end(), {"/dev/" + part.name, to_string(*number)});
    }
    if (disk.scheduler == "bfq") disk.weighing = Disk::Weighing::bfq;
    if (costed.contains(fmt::format("\n{} enable=1", to_string(*device)))) disk.weighing = Disk::Weighing::cost_model;
    disk.is_counted = !counted_on_v1 || ('\n' + *counted_on_v1).contains(fmt::format("\n{} ", to_string(*device)));
    disks.push_back(std::move(disk));
  }
  std::ranges::sort(disks, {}, &Disk::device);
  return disks;
}

}  // namespace sublet::kernel
