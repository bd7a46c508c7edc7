#include <algorithm>

#include "strategies/io/block_io.h"
#include "strategies/io/disk_cap.h"
#include "strategies/io/disk_targets.h"

namespace sublet::strategies {
namespace {

constexpr std::int64_t kUsualWeight = 10;  // Against 100.

struct Ruled {
  Disk disk;
  const DiskRule* rule;
};

// A rule that names a disk wins over one for every disk.
std::map<Device, Ruled> rules_by_disk(Plan& plan, const Node& node, const std::vector<DiskRule>& rules) {
  std::map<Device, Ruled> ruled;
  for (const DiskRule& rule : rules) {
    const bool for_every = rule.device == kEveryDisk;
    if (!node.disks) {
      if (const auto device = parse_device(rule.device)) {
        ruled[*device] = {{*device, {rule.device}, true, "not known"}, &rule};
      } else {
        plan.skips.push_back({.reason = fmt::format("only the node itself can tell which disk {} is", rule.device)});
      }
      continue;
    }
    bool is_found = false;
    for (const Disk& disk : *node.disks) {
      if (for_every ? !disk.is_physical : std::ranges::count(disk.names, rule.device) == 0) continue;
      is_found = true;
      if (!for_every || !ruled.contains(disk.device)) ruled[disk.device] = {disk, &rule};
    }
    if (!is_found) plan.skips.push_back({.reason = fmt::format("this node has no disk {}", rule.device)});
  }
  return ruled;
}

void set(Plan& plan, const Target& target, Knob::Kind kind, const Disk& disk, std::int64_t number,
         std::string_view what, const Policy& policy) {
  if (number == 0) return;
  const Knob knob(kind, disk.device);
  plan.writes.push_back({target, knob, Number{number},
                         fmt::format("batch's {} on {}, by {}", what, disk.names.front(), policy.source_of("io"))});
}

void write_disk_limits(Plan& plan, const Target& target, const Ruled& ruled, const Policy& policy) {
  const auto& [disk, rule] = ruled;
  set(plan, target, Knob::io_read_bytes, disk, rule->read_bytes.count, "bytes read in a second", policy);
  set(plan, target, Knob::io_write_bytes, disk, rule->write_bytes.count, "bytes written in a second", policy);
  set(plan, target, Knob::io_read_operations, disk, rule->read_operations, "reads in a second", policy);
  set(plan, target, Knob::io_write_operations, disk, rule->write_operations, "writes in a second", policy);
}

// A weight ranks only siblings. On a plain host, the pool is what stands beside the rest of the machine.
void weigh(Plan& plan, const Snapshot& snapshot, const Disk& disk, std::int64_t weight, const Policy& policy) {
  std::vector targets{Target::best_effort_group()};
  if (const auto& pool = snapshot.node.pool; pool && !pool->memory_limit) targets.push_back(Target::root_group());
  for (const Pod* pod : snapshot.batch_pods()) {
    if (!pod->in_best_effort_group()) targets.push_back(Target::of(*pod));
  }
  const Knob::Kind kind = disk.weighing == Disk::Weighing::bfq ? Knob::io_bfq_weight : Knob::io_cost_weight;
  for (const Target& target : targets) set(plan, target, kind, disk, weight, "weight", policy);
}

void describe_disk_rule(const Schema<DiskRule>& disk) {
  const CelRule is_disk{"self.matches('^([*]|/dev/[-A-Za-z0-9]+|[1-9][0-9]{0,2}:(0|[1-9][0-9]{0,5}))$')",
                        R"(write it like "/dev/sda" or "8:0", or "*" for every disk)"};
  disk.field("device", &DiskRule::device, text_by(parse_disk_name, 64, "").with(is_disk).required("device: /dev/sda"),
             "A disk or one of its partitions, like /dev/sda or 8:0, or * for every physical disk that no other entry "
             "names. Links such as /dev/mapper/* are not followed.");
  disk.field("weight", &DiskRule::weight, integer(1, 1000),
             "Batch's weight, against the usual 100. It needs the BFQ scheduler or io.cost.qos on that disk, and "
             "sublet turns on neither.");
  // The kernel refuses a limit of one, and zero is no limit.
  const auto raise_one = [](const Field&, Bytes& rate) { rate = rate == Bytes{1} ? Bytes{2} : rate; };
  const auto bytes = memory_amount().checked(raise_one).without_default();
  const auto operations = integer(2, kMostDiskOperations);
  disk.field("readBytes", &DiskRule::read_bytes, bytes, "The most bytes that batch may read in a second.");
  disk.field("writeBytes", &DiskRule::write_bytes, bytes, "The most bytes that batch may write in a second.");
  disk.field("readOperations", &DiskRule::read_operations, operations, "The most reads in a second.");
  disk.field("writeOperations", &DiskRule::write_operations, operations, "The most writes in a second.");
}

}  // namespace

// A limit on each pod would grow with their number, so it is the group that gets it, where the kernel allows.
Plan BlockIo::propose(const Round& round) const {
  const Snapshot& snapshot = round.snapshot;
  const Policy& policy = round.policy;
  const Node& node = snapshot.node;
  if (!node.has_groups()) return {};
  Plan plan;
  const std::map<Device, Ruled> rules = rules_by_disk(plan, node, disks);
  for (const auto& [device, ruled] : rules) {
    write_disk_limits(plan, Target::best_effort_group(), ruled, policy);
    for (const Pod* pod : snapshot.batch_pods()) {
      if (pod->in_best_effort_group() && node.kernel.nested_io) continue;
      for (const Target& target : disk_targets(*pod, node)) write_disk_limits(plan, target, ruled, policy);
    }
    if (ruled.disk.weighing != Disk::Weighing::none) {
      weigh(plan, snapshot, ruled.disk, ruled.rule->weight, policy);
    } else if (ruled.rule->weight != 0) {
      plan.skips.push_back({Target::best_effort_group(), Knob(Knob::io_cost_weight, device),
                            fmt::format("a weight is inert on {} without BFQ or io.cost.qos: its scheduler is {}",
                                        ruled.disk.names.front(), ruled.disk.scheduler)});
    }
  }
  if (!policy.settings.of<DiskCap>().enabled || !node.disks) return plan;
  for (const Disk& disk : *node.disks) {
    const bool has_weight = rules.contains(disk.device) && rules.at(disk.device).rule->weight != 0;
    if (disk.weighing == Disk::Weighing::cost_model && !has_weight) weigh(plan, snapshot, disk, kUsualWeight, policy);
  }
  return plan;
}

void BlockIo::describe(const Schema<BlockIo>& spec) {
  const auto rules = keyed_list(object(describe_disk_rule), "device", &DiskRule::device, kMostDiskRules,
                                R"(; "*" is every disk)", "is named twice; remove one");
  spec.section("io", "Limits on batch's use of the disks.")
      .field("batch", &BlockIo::disks, rules,
             "A list of up to 32 fixed limits, which apply on an idle disk too. On Kubernetes they limit the whole "
             "BestEffort cgroup, and so also BestEffort pods that are not batch. A batch pod that is not BestEffort "
             "gets the same limits for itself, as does each batch container on cgroup v1, so those can together do "
             "more. Limiting buffered writes needs cgroup v2 and ext4, xfs, btrfs or f2fs. A higher-priority policy's "
             "list replaces a lower one's.");
}

Result<std::string> parse_disk_name(std::string_view text) {
  constexpr std::string_view kFolder = "/dev/";
  if (const auto device = parse_device(text)) return to_string(*device);
  const bool is_path =
      text.starts_with(kFolder) && text.size() <= 64 && is_alphanumeric_or(text.substr(kFolder.size()), "-");
  if (is_path || text == kEveryDisk) return std::string(text);
  return fail(R"({} is not a disk; write it like "/dev/sda" or "8:0", or "*" for every one)", quote(text));
}

template StrategyHooks hooks_of<BlockIo>();

}  // namespace sublet::strategies
