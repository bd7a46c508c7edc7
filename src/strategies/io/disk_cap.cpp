// The limit is decided in bytes and written in operations. The kernel counts bytes before it splits a request, and one
// request can be all that a job has to sync, so a limit on bytes lets it through at once and a service waits behind it.
#include <algorithm>
#include <cmath>
#include <utility>

#include "strategies/harm/fair_share.h"
#include "strategies/harm/limiter.h"
#include "strategies/io/disk_cap.h"
#include "strategies/io/disk_targets.h"

namespace sublet::strategies {
namespace {

using Cap = DiskCap::State::Cap;
using Pods = std::vector<const Pod*>;

constexpr std::int64_t kLeastOperations = 10;  // One in each of the kernel's slices of 100 ms.
constexpr std::int64_t kChangeThatCounts = 8;  // One part in so many.
constexpr Number kAsGoodAsNoLimit{4'000'000'000};
constexpr Duration kRememberedFor = 5min;
constexpr Bytes kMuchDirtyCache = 16_MiB;

double as_double(Bytes bytes) { return static_cast<double>(bytes.count); }

// A pod's first rate can span more than the sample, so the disk's own is the most that it can be.
Flow flow_of_batch(const Pods& pods, const Disk& disk, DiskAccess access) {
  Flow sum;
  for (const Pod* pod : pods) {
    const Flow flow = flow_of(pod->usage.disks, disk.device, access);
    sum = {sum.bytes + flow.bytes, sum.operations + flow.operations};
  }
  const Flow& all = disk.flows.at(access);
  return all.is_busy() ? Flow{std::min(sum.bytes, all.bytes), sum.operations} : Flow{};
}

// Only the pods that have used the disk since the limit began get a share.
void divide(Cap& cap, const Pods& pods, Device device, DiskAccess access) {
  std::map<std::string, DiskCap::State::Share> shares;
  std::vector<std::int64_t> uses;
  for (const Pod* pod : cap.limiter.limit() ? pods : Pods{}) {
    const Flow flow = flow_of(pod->usage.disks, device, access);
    if (!cap.shares.contains(pod->uid) && (flow.operations < kLeastOperations || flow.bytes == Bytes{})) continue;
    Flow& recent = (shares[pod->uid] = cap.shares[pod->uid]).recent;
    if (flow.operations > 0) recent = {recent.bytes / 2 + flow.bytes, recent.operations / 2 + flow.operations};
    uses.push_back(flow.bytes.count);
  }
  const double rate = as_double(Bytes{fair_share(std::llround(cap.limiter.limit().value_or(0)), std::move(uses))});
  for (auto& [uid, share] : shares) {
    const double request =
        std::max(as_double(share.recent.bytes) / static_cast<double>(share.recent.operations), 512.0);
    const std::int64_t wanted =
        std::clamp<std::int64_t>(std::llround(rate / request), kLeastOperations, kAsGoodAsNoLimit.count);
    if (std::abs(wanted - share.operations) > share.operations / kChangeThatCounts) share.operations = wanted;
  }
  cap.shares = std::move(shares);
}

void take_sample(DiskCap::State& state, const Snapshot& snapshot, const Pods& pods, const DiskCap& policy) {
  std::map<std::pair<Device, DiskAccess>, Cap> present;
  bool is_quiet = true;
  // Many symptoms point to no one disk, so limits rise in turn, and the one that rises takes the blame.
  const auto rising =
      std::ranges::find_if(state.caps, [](const auto& each) { return each.second.limiter.tries_a_raise(); });
  auto turn = rising != state.caps.end() ? std::optional(rising->first) : std::nullopt;
  for (const Disk& disk : *snapshot.node.disks) {
    for (const DiskAccess access : {kReads, kWrites}) {
      const Flow flow = flow_of_batch(pods, disk, access);
      is_quiet = is_quiet && !flow.is_busy();
      const auto known = state.caps.find({disk.device, access});
      const bool is_recent = known != state.caps.end() && snapshot.now - known->second.limiter.busy_at < kRememberedFor;
      if (pods.empty() || (!flow.is_busy() && !is_recent)) continue;
      Cap& cap = present[{disk.device, access}] = is_recent ? std::move(known->second) : Cap{};
      const bool waits = turn && turn != std::pair(disk.device, access);
      follow_harm(cap.limiter, snapshot, disk_symptoms(snapshot, &disk), state.baselines,
                  {as_double(flow.bytes), flow.is_busy(), policy.minimum, std::nullopt, waits});
      if (!turn && cap.limiter.tries_a_raise()) turn = {disk.device, access};
      is_quiet = is_quiet && !cap.limiter.limit();
      divide(cap, pods, disk.device, access);
    }
  }
  state.caps = std::move(present);
  learn(state.baselines, disk_symptoms(snapshot), is_quiet);
}

// A pod that is ending has no limit, since it cannot die while its requests are held back.
void write_limits(Plan& plan, const Snapshot& snapshot, const Pods& pods, const Cap& cap, Knob knob) {
  const HarmLimit& limit = plan.limits.back();
  const std::string reason = fmt::format("{}: {}", describe(limit), limit.complaint.text);
  for (const Pod* pod : pods) {
    const auto share = cap.shares.find(pod->uid);
    if (share == cap.shares.end() || pod->ending != Ending::no) continue;
    for (const Target& target : disk_targets(*pod, snapshot.node)) {
      plan.writes.push_back({target, knob, Number{share->second.operations}, reason, Lifetime::leased});
    }
  }
}

void cover_blind_spots(Plan& plan, DiskCap::State& state, const Snapshot& snapshot, const Pods& pods) {
  for (const Pod* pod : pods) {
    if (!snapshot.node.kernel.nested_io && pod->usage.dirty_cache >= kMuchDirtyCache) state.dirtied_at = snapshot.now;
    if (!pod->usage.lacks_io_controller) continue;
    plan.skips.push_back({Target::of(*pod), std::nullopt,
                          "its cgroup lacks the I/O controller, so its use of disks is neither seen nor limited"});
  }
  if (state.dirtied_at && snapshot.now - *state.dirtied_at < kRememberedFor) {
    plan.skips.push_back({.reason = "cgroup v1 cannot limit background writeback, so batch's writes are limited only "
                                    "when it syncs them or bypasses the page cache"});
  }
  for (const Disk& disk : *snapshot.node.disks) {
    if (disk.is_counted || pods.empty() || !std::ranges::any_of(disk.flows, &Flow::is_busy)) continue;
    plan.writes.push_back({Target::best_effort_group(), Knob(Knob::io_read_operations, disk.device), kAsGoodAsNoLimit,
                           "cgroup v1 counts a disk's I/O by group only once it has had a limit", Lifetime::leased});
  }
}

}  // namespace

Plan DiskCap::propose(const Round& round, State& state) const {
  const Snapshot& snapshot = round.snapshot;
  if (!enabled || !snapshot.node.disks) {
    state = {};
    return {};
  }
  const Pods pods = snapshot.batch_pods();
  if (std::exchange(state.sampled_at, snapshot.cpu_sampled_at) != snapshot.cpu_sampled_at) {
    take_sample(state, snapshot, pods, *this);
  }
  Plan plan;
  for (const Disk& disk : *snapshot.node.disks) {
    for (const auto& [access, resource, knob] :
         {std::tuple{kReads, HarmLimit::Resource::disk_reads, Knob::io_read_operations},
          {kWrites, HarmLimit::Resource::disk_writes, Knob::io_write_operations}}) {
      const auto cap = state.caps.find({disk.device, access});
      if (cap == state.caps.end()) continue;
      report_limit(plan, cap->second.limiter, resource, disk.names.front(), snapshot.now);
      if (cap->second.limiter.limit()) write_limits(plan, snapshot, pods, cap->second, Knob(knob, disk.device));
    }
  }
  cover_blind_spots(plan, state, snapshot, pods);
  return plan;
}

void DiskCap::describe(const Schema<DiskCap>& spec) {
  const auto cap =
      spec.section("io.cap", "The disk cap, which limits batch's rate on a disk while services suffer because of it.");
  cap.field("enabled", &DiskCap::enabled, boolean(), "Whether batch ever gets a disk cap.");
  cap.field("minimum", &DiskCap::minimum, percent(1, 75), "The share of its rate that batch always keeps");
}

template StrategyHooks hooks_of<DiskCap>();

}  // namespace sublet::strategies
