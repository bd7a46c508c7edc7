#include "agent/sampler.h"

#include "base/file.h"

namespace sublet::agent {
namespace {

using kernel::CgroupDir;
using kernel::Hierarchy;
using kernel::Level;

Usage last_sampled(const Workload& workload) {
  const Usage& usage = workload.pod().usage;
  return {.memory = usage.memory,
          .shared_memory = usage.shared_memory,
          .estimated_kernel_memory = usage.estimated_kernel_memory};
}

Usage read_afresh(const Workload& workload) {
  const auto use = kernel::read_memory_use(*workload.site().cgroup.in(Hierarchy::memory));
  const Bytes estimated = workload.pod().usage.estimated_kernel_memory;
  return use ? Usage{.memory = use->used + estimated, .estimated_kernel_memory = estimated} : Usage{};
}

std::optional<Site> open_site(const Group& group) {
  const auto cgroup = kernel::Cgroup::open(group.paths, kernel::kHostHierarchies);
  if (!cgroup || !cgroup->in(Hierarchy::cpu) || !cgroup->in(Hierarchy::memory)) return std::nullopt;
  return Site{*cgroup, group.unit};
}

bool lies_in(const Workload& workload, Hierarchy hierarchy, std::string_view folder) {
  const auto& dir = workload.site().cgroup.in(hierarchy);
  return dir && is_within(dir->path(), folder);
}

}  // namespace

Sampler::Sampler(kernel::Machine machine, const kernel::CgroupMounts& mounts, PoolLayout layout,
                 std::optional<Bytes> memory_limit, Workloads& workloads)
    : meter_(std::move(machine), mounts.mounts[Hierarchy::blkio].point),
      workloads_(workloads),
      memory_mount_(mounts.mounts[Hierarchy::memory].point),
      layout_(std::move(layout)),
      memory_limit_(memory_limit),
      node_{.name = kernel::Machine::name(), .kernel = kernel::mainline_features(mounts.version)} {}

// Of several, it takes the one with the least room left.
void Sampler::find_enclosure() {
  std::shared_ptr<CgroupDir> tightest;
  Bytes least_room;
  for (std::string path = layout_.home.paths[Hierarchy::memory]; is_within(path, memory_mount_);
       path.erase(path.rfind('/'))) {
    const auto dir = CgroupDir::open(path).value_or(nullptr);
    const Level limit = dir ? kernel::read_knob(*dir, Knob::memory_limit).value_or(Level{}) : Level{};
    if (limit == Level::unlimited()) continue;
    const Bytes room = Bytes{limit.number} - kernel::read_memory_use(*dir).value_or(kernel::MemoryUse{}).used;
    if (tightest && room >= least_room) continue;
    tightest = dir;
    least_room = room;
  }
  if (tightest && enclosure_ && tightest->inode() == enclosure_->inode()) return;
  enclosure_ = tightest;
  meter_.forget(MemoryScope::enclosure);
}

bool Sampler::find_pool() {
  // It is made with the first service.
  if (!services_ || services_->cgroup.membership()->is_gone())
    services_ = open_site(layout_.parent_of(PodClass::service));
  if (batch_ && !batch_->cgroup.membership()->is_gone()) return false;
  root_ = open_site(layout_.root());
  batch_ = open_site(layout_.parent_of(PodClass::batch));
  if (!batch_) return false;
  node_.kernel = kernel::probe_features(*batch_->cgroup.in(Hierarchy::cpu), *batch_->cgroup.in(Hierarchy::memory));
  return true;
}

const Site* Sampler::group(const Target& target) const {
  if (root_ && target == Target::root_group()) return &*root_;
  if (batch_ && target == Target::best_effort_group()) return &*batch_;
  if (services_ && target == Target::burstable_group()) return &*services_;
  return nullptr;
}

void Sampler::sample_cpu(Instant now) {
  meter_.sample(now, node_);
  const bool with_disks = has_a_busy_disk(node_);
  for (auto& [name, workload] : workloads_) workload.sample_rates(now, with_disks);
}

MemorySum Sampler::sum_in(const CgroupDir& dir, UseOf use_of) const {
  MemorySum sum;
  for (const auto& [name, workload] : workloads_) {
    if (lies_in(workload, Hierarchy::memory, dir.path())) sum.add(use_of(workload));
  }
  return sum;
}

Result<kernel::MemoryUse> Sampler::total_use(const CgroupDir& dir, UseOf use_of) const {
  const MemorySum sum = sum_in(dir, use_of);
  return kernel::read_total_memory_use(dir, sum.used, sum.estimated);
}

std::vector<MemoryBound> Sampler::bounds(UseOf use_of, Instant now) {
  std::vector all{meter_.machine_bound(now)};
  const Level limit = enclosure_ ? kernel::read_knob(*enclosure_, Knob::memory_limit).value_or(Level{}) : Level{};
  if (limit != Level::unlimited() && Bytes{limit.number} < all.front().capacity) {
    kernel::refresh_statistics_beneath(*enclosure_);  // It holds more than our workloads.
    all.push_back(meter_.bound(MemoryScope::enclosure, {limit.number}, total_use(*enclosure_, use_of), now));
  }
  if (memory_limit_) {
    const auto use = root_ ? total_use(*root_->cgroup.in(Hierarchy::memory), use_of) : kernel::MemoryUse{};
    all.push_back(meter_.bound(MemoryScope::pool, *memory_limit_, use, now));
  }
  return all;
}

std::vector<MemoryBound> Sampler::read_bounds(Instant now) { return bounds(read_afresh, now); }

Pod Sampler::situate(const Workload& workload) const {
  Pod pod = workload.pod();
  if (enclosure_ && lies_in(workload, Hierarchy::memory, enclosure_->path())) pod.memory_scope = MemoryScope::enclosure;
  if (root_ && lies_in(workload, Hierarchy::memory, root_->cgroup.in(Hierarchy::memory)->path())) {
    pod.memory_scope = MemoryScope::pool;
  }
  pod.in_batch_group = batch_ && lies_in(workload, Hierarchy::cpu, batch_->cgroup.in(Hierarchy::cpu)->path());
  pod.in_service_group = services_ && lies_in(workload, Hierarchy::memory, services_->cgroup.membership()->path());
  return pod;
}

// Pods are read before the totals. A victim that is freeing its memory then counts for too much, not too little,
// and no second one is taken for the difference.
Snapshot Sampler::snapshot(const Policy& policy, Instant now) {
  Snapshot snapshot{now, meter_.cpu_sampled_at(), node_};
  snapshot.node.pool = Pool{memory_limit_};
  for (auto& [name, workload] : workloads_) {
    workload.sample_memory(now);
    snapshot.pods.push_back(under_policy(situate(workload), policy));
    if (root_ && !workload.pod().is_batch() &&
        lies_in(workload, Hierarchy::cpu, root_->cgroup.in(Hierarchy::cpu)->path())) {
      snapshot.node.pool->shares_cpu_with_services = true;
    }
  }
  if (batch_) {
    snapshot.node.kernel.process_limit = batch_->cgroup.has(Knob::process_limit);
    const CgroupDir& dir = *batch_->cgroup.in(Hierarchy::memory);
    if (const auto use = total_use(dir, last_sampled)) {
      snapshot.node.best_effort_use = use->used;
      snapshot.node.left_behind = left_behind(*use, sum_in(dir, last_sampled));
    }
    const Level limit = kernel::read_knob(dir, Knob::memory_limit).value_or(Level{});
    if (limit != Level::unlimited()) snapshot.node.best_effort_limit = Bytes{limit.number};
  }
  snapshot.node.memory = bounds(last_sampled, Clock::now());
  return snapshot;
}

}  // namespace sublet::agent
