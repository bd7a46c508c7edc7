#include "agent/node/node_sampler.h"

#include <algorithm>
#include <span>

#include "base/file.h"
#include "kernel/disks.h"
#include "kernel/topology.h"

namespace sublet::agent {

using kernel::Hierarchy;
using kernel::Level;

namespace {

// The root has no such files, and caps nothing.
std::string unprotected_parent_of(std::string path) {
  for (path.erase(path.rfind('/')); true; path.erase(path.rfind('/'))) {
    const auto low = read_file(path + "/memory.low", 4_KiB);
    if (!low) return {};
    if (*low == "0\n" && read_file(path + "/memory.min", 4_KiB) == "0\n") return path;
  }
}

}  // namespace

NodeSampler::NodeSampler(kernel::Machine machine, kernel::CgroupPaths top, std::string io_root, NodePods& pods)
    : meter_(std::move(machine), std::move(io_root)), top_(std::move(top)), pods_(pods) {}

Result<bool> NodeSampler::find_groups() {
  const auto is_gone = [](const auto& each) { return each.second.site.cgroup.membership()->is_gone(); };
  if (kubepods_ && std::ranges::none_of(groups_, is_gone)) return false;
  kubepods_.reset();
  groups_.clear();
  const auto found = kernel::Kubepods::find(top_, pods_.cgroup_uids());
  RETURN_IF_FAILED(found);
  for (const QosClass qos_class : {QosClass::guaranteed, QosClass::burstable, QosClass::best_effort}) {
    const kernel::CgroupPaths paths = found->group(qos_class);
    const auto cgroup = kernel::Cgroup::open(paths);
    RETURN_IF_FAILED(cgroup);
    if (!cgroup->in(Hierarchy::cpu) || !cgroup->in(Hierarchy::memory)) {
      return fail("{} is not in both the cpu and the memory hierarchy", paths[Hierarchy::memory]);
    }
    groups_.insert({qos_class, {{*cgroup, kernel::unit_of(paths[Hierarchy::memory])}}});
  }
  const kernel::Cgroup& best_effort = groups_.at(QosClass::best_effort).site.cgroup;
  node_.kernel = kernel::probe_features(*best_effort.in(Hierarchy::cpu), *best_effort.in(Hierarchy::memory));
  kubepods_ = *found;
  meter_.forget(MemoryScope::kubepods);
  return true;
}

std::string_view NodeSampler::driver() const {
  if (!kubepods_) return "unknown";
  return to_string(kubepods_->uses_systemd() ? Driver::systemd : Driver::cgroupfs);
}

const Site* NodeSampler::site(const Target& target) const {
  // A question can come while the kubelet's groups are gone.
  const auto of = [&](QosClass qos_class) { return has_groups() ? &groups_.at(qos_class).site : nullptr; };
  switch (target.kind) {
    case Target::Kind::node: return nullptr;
    case Target::Kind::root_group: return of(QosClass::guaranteed);
    case Target::Kind::burstable_group: return of(QosClass::burstable);
    case Target::Kind::best_effort_group: return of(QosClass::best_effort);
    case Target::Kind::pod:
    case Target::Kind::container: break;
  }
  const NodePod* pod = pods_.find(target.pod);
  return pod != nullptr ? pod->site(target.container) : nullptr;
}

const kernel::CgroupDir& NodeSampler::memory_of(QosClass qos_class) const {
  return *groups_.at(qos_class).site.cgroup.in(Hierarchy::memory);
}

std::optional<Bytes> NodeSampler::limit_of(QosClass qos_class) const {
  const Level limit = kernel::read_knob(memory_of(qos_class), Knob::memory_limit).value_or(Level{});
  return limit == Level::unlimited() ? std::nullopt : std::optional(Bytes{limit.number});
}

void NodeSampler::sample_groups(Instant now) {
  for (auto& [qos_class, group] : groups_) {
    if (!group.meter.is_due(now)) continue;
    const auto waiting = qos_class != QosClass::guaranteed ? kernel::Waiting::if_cheap : kernel::Waiting::no;
    group.meter.record(kernel::read_counters(group.site.cgroup, waiting), now, group.usage);
    const auto use = kernel::read_memory_use(memory_of(qos_class));
    group.usage.memory = use ? std::optional(use->used) : std::nullopt;
  }
}

std::optional<Millicores> NodeSampler::cpu_outside_best_effort() const {
  const auto all = groups_.at(QosClass::guaranteed).usage.cpu;
  const auto inside = groups_.at(QosClass::best_effort).usage.cpu;
  return all && inside ? std::optional(at_least_zero(*all - *inside)) : std::nullopt;
}

void NodeSampler::open_cpusets(const std::vector<Pod>& pods, bool of_claimants, Instant now) {
  for (auto& [qos_class, group] : groups_) group.site.cgroup.open_in(Hierarchy::cpuset, top_);
  const auto& root = groups_.at(QosClass::guaranteed).site.cgroup.in(Hierarchy::cpuset);
  const CpuSet usable = root ? kernel::read_effective_cpus(*root).value_or(CpuSet{}) : CpuSet{};
  if (std::exchange(usable_cpus_, usable) != usable) topology_ = kernel::read_topology(usable);
  if (usable.empty()) return;
  for (const Pod& pod : pods) {
    const bool is_pinned = of_claimants && pod.claim;
    if (is_pinned || pod.is_batch() || pod.qos_class == QosClass::best_effort) {
      pods_.find(pod.name)->open_cpusets(*kubepods_, top_, is_pinned || !node_.kernel.free_cpusets, now);
    }
  }
}

CpuLayout NodeSampler::read_cpu_layout(const std::vector<Pod>& pods) {
  CpuLayout layout{topology_};
  for (const Pod& pod : topology_.empty() ? std::span<const Pod>() : pods) {
    layout.exclusive = layout.exclusive | pods_.find(pod.name)->read_exclusive_cpus(top_, *usable_cpus_);
  }
  return layout;
}

void NodeSampler::close_cpusets(const std::vector<Pod>& pods) {
  usable_cpus_.reset();
  for (auto& [qos_class, group] : groups_) group.site.cgroup.close_in(Hierarchy::cpuset);
  for (const Pod& pod : pods) pods_.find(pod.name)->close_cpusets();
}

void NodeSampler::open_for_batch(const std::vector<Pod>& pods, const Policy& policy) {
  for (const Hierarchy hierarchy : {Hierarchy::blkio, Hierarchy::pids}) {
    groups_.at(QosClass::best_effort).site.cgroup.open_in(hierarchy, top_);
  }
  for (const Pod& pod : pods) {
    if (!pod.is_batch()) continue;
    NodePod& found = *pods_.find(pod.name);
    found.open_for_batch(top_);
    if (!node_.kernel.nested_io && (!pod.usage.disks.empty() || !policy.batch_io.empty()))
      found.open_io_of_containers(top_);
  }
}

void NodeSampler::sample_cpu(Instant now) {
  meter_.sample(now, node_);
  pods_.sample_rates(now, has_a_busy_disk(node_) ? &top_ : nullptr);
}

// The kubelet limits its pods to the Node's capacity less its reservations, and what is allocatable is less again by
// its hard threshold. Where it sets no limit, all that is not allocatable may be that threshold.
std::vector<MemoryBound> NodeSampler::bounds(const Result<kernel::MemoryUse>& of_pods, Instant now) {
  std::vector all{meter_.machine_bound(now)};
  const auto limit = limit_of(QosClass::guaranteed);
  const Bytes most = std::min(limit.value_or(listed_capacity_), listed_capacity_);
  const Bytes hard = std::min(at_least_zero(unallocatable_ - (listed_capacity_ - most)), most / 2);
  all.front().kubelet_threshold = std::max(hard, soft_threshold_);
  if (limit && *limit < all.front().capacity) {
    all.emplace_back(meter_.bound(MemoryScope::kubepods, *limit, of_pods, now)).kubelet_threshold = hard;
  }
  return all;
}

// Only reading every pod brings the statistics up to date. Until a snapshot does, what they have missed is taken for
// use: at worst that calls for a round too many.
std::vector<MemoryBound> NodeSampler::read_bounds(Instant now) {
  auto use = kernel::read_total_memory_use(memory_of(QosClass::guaranteed), Bytes{}, estimated_);
  if (use) use->used += at_least_zero(use->uncounted - uncounted_);
  return bounds(use, now);
}

// Pods are read before the totals. A victim that is freeing its memory then counts for too much, not too little,
// and no second one is taken for the difference.
Snapshot NodeSampler::snapshot(const Node& listed, std::optional<numa::Layout> layout, const Policy& policy,
                               Instant now) {
  Snapshot snapshot{now, meter_.cpu_sampled_at(), node_, pods_.describe(policy, now)};
  MemorySum of_all;
  MemorySum of_best_effort;
  for (const Pod& pod : snapshot.pods) {
    of_all.add(pod.usage);
    if (pod.qos_class == QosClass::best_effort) of_best_effort.add(pod.usage);
  }
  estimated_ = of_all.estimated;
  listed_capacity_ = listed.memory.front().capacity;
  unallocatable_ = listed.kubelet->reserved_memory;
  soft_threshold_ = policy.memory.kubelet_soft_threshold(listed_capacity_);
  Node& node = snapshot.node;
  node.name = listed.name;
  node.cpu_reserved = listed.cpu_reserved;
  node.kubelet = listed.kubelet;
  node.kubelet->unprotected_parent = unprotected_parent_of(memory_of(QosClass::guaranteed).path());
  node.withheld_cpus = listed.withheld_cpus;
  const bool suppresses = policy.cpu.suppression.means == SuppressionPolicy::Means::cpuset;
  const bool places = layout && policy.numa.settings.binding != numa::Binding::none;
  if (suppresses || places || (layout && layout->kubelet && layout->kubelet->pins)) {
    open_cpusets(snapshot.pods, places, now);
  } else if (usable_cpus_) {
    close_cpusets(snapshot.pods);
  }
  if (suppresses) node.cpu_layout = read_cpu_layout(snapshot.pods);
  node.numa = std::move(layout);
  if (node.numa) node.numa->usable_cpus = usable_cpus_.value_or(CpuSet{});
  open_for_batch(snapshot.pods, policy);
  node.kernel.process_limit = groups_.at(QosClass::best_effort).site.cgroup.has(Knob::process_limit);
  if (const auto use = kernel::read_total_memory_use(memory_of(QosClass::best_effort), of_best_effort.used,
                                                     of_best_effort.estimated)) {
    node.best_effort_use = use->used;
    node.left_behind = left_behind(*use, of_best_effort);
  }
  node.best_effort_limit = limit_of(QosClass::best_effort);

  const auto use = kernel::read_total_memory_use(memory_of(QosClass::guaranteed), of_all.used, of_all.estimated);
  if (use) uncounted_ = use->uncounted;
  node.memory = bounds(use, Clock::now());
  node.memory.front().reserved = listed.memory.front().reserved;
  return snapshot;
}

}  // namespace sublet::agent
