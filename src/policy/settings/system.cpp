#include "policy/settings/parts.h"

namespace sublet {
namespace {

void describe_disk_rule(const Schema<DiskRule>& disk) {
  const CelRule is_disk{"self.matches('^([*]|/dev/[-A-Za-z0-9]+|[1-9][0-9]{0,2}:(0|[1-9][0-9]{0,5}))$')",
                        R"(write it like "/dev/sda" or "8:0", or "*" for every disk)"};
  disk.field("device", &DiskRule::device, text_by(parse_disk_name, 64, "").with(is_disk).required("device: /dev/sda"),
             "A disk or one of its partitions, like /dev/sda or 8:0, or * for every physical disk.");
  disk.field("weight", &DiskRule::weight, integer(1, 1000),
             "Against the usual 100. It needs BFQ or io.cost.qos on that disk.");
  // The kernel refuses a limit of one, and zero is no limit.
  const auto raise_one = [](const Field&, Bytes& rate) { rate = rate == Bytes{1} ? Bytes{2} : rate; };
  const auto bytes = memory_amount().checked(raise_one).without_default();
  const auto operations = integer(2, kMostDiskOperations);
  disk.field("readBytes", &DiskRule::read_bytes, bytes, "The most that it may read in a second.");
  disk.field("writeBytes", &DiskRule::write_bytes, bytes, "The most that it may write in a second.");
  disk.field("readOperations", &DiskRule::read_operations, operations, "The most reads in a second.");
  disk.field("writeOperations", &DiskRule::write_operations, operations, "The most writes in a second.");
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

void describe_system(const Schema<SystemPolicy>& spec) {
  const auto system =
      spec.section("system", "Settings of the whole kernel. Each is put back when it leaves the policy.");
  system.field("minFree", &SystemPolicy::min_free, percent(),
               "vm.min_free_kbytes, as a share of memory. A node skips more than 10%, and a result outside 10Mi to "
               "10Gi. The default, {default}, leaves it unchanged.");
  system.field(
      "watermarkScaleFactor", &SystemPolicy::watermark_scale_factor, integer(0, 10'000),
      "vm.watermark_scale_factor. A node skips one outside 10 to 400. The default, {default}, leaves it unchanged.");
  system.field("memcgReaper", &SystemPolicy::memcg_reaper,
               words<std::optional<bool>>({{"unchanged", std::nullopt}, {"enabled", true}, {"disabled", false}}),
               "The background reaper of dead memory cgroups, where the kernel has one.");
}

void describe_disk_rules(const Schema<std::vector<DiskRule>>& spec) {
  const auto rules = keyed_list(object(describe_disk_rule), "device", &DiskRule::device, kMostDiskRules,
                                R"(; "*" is every disk)", "is named twice; remove one");
  spec.section("io", "Block I/O.")
      .field("batch", std::identity{}, rules,
             "What the BestEffort group, and each batch pod outside it, may do on each disk.");
}

void describe_disk_cap(const Schema<DiskCapPolicy>& spec) {
  const auto cap = spec.section("io.cap", "A limit on batch's rate on each disk, while services suffer because of it.");
  cap.field("enabled", &DiskCapPolicy::enabled, boolean(), "Whether batch is ever limited so.");
  cap.field("minimum", &DiskCapPolicy::minimum, percent(1, 75), "The share of its rate that batch always keeps");
}

void describe_processes(const Schema<bool>& spec) {
  spec.section("processes", "The bound on the number of batch's processes and threads.")
      .field("enabled", std::identity{}, boolean(), "Whether batch has one.");
}

}  // namespace sublet
