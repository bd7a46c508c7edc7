#include "host/standalone_workload.h"

#include <algorithm>

#include "agent/sampler.h"
#include "base/file.h"

namespace sublet::agent {
namespace {

using kernel::Hierarchy;

constexpr Duration kBetweenLimitReads = 500ms;
constexpr Bytes kAsGoodAsFreed = 1_MiB;

// Whoever owns a service's cgroup may have limited it, as with systemd's MemoryMax or MemoryHigh.
std::optional<Bytes> own_limit_of(const kernel::CgroupDir& dir) {
  kernel::RawValue least;
  for (const Knob knob : {Knob::memory_limit, Knob::memory_high}) {
    least = std::min(least, kernel::read_knob(dir, knob).value_or(kernel::RawValue{}));
  }
  return least == kernel::RawValue::unlimited() ? std::nullopt : std::optional(Bytes{least.number});
}

}  // namespace

StandaloneWorkload::StandaloneWorkload(Pod pod, const Resources& resources, CgroupRef cgroup_ref)
    : pod_(std::move(pod)) {
  measure_in(std::move(cgroup_ref), Clock::now());
  if (pod_.is_batch()) {
    pod_.lent.limits = resources;
  } else {
    pod_.reserved = pod_.own.requests = resources;
  }
  // Those of the past are not ours to report.
  if (const auto& dir = cgroup_ref_->cgroup.in(Hierarchy::memory)) {
    oom_kills_ = kernel::read_oom_kills(*dir).value_or(kernel::OomCounts{}).processes;
  }
  pod_.address = "127.0.0.1";
  pod_.shares_memory_limit = true;  // It has no containers.
}

bool StandaloneWorkload::lies_in(const kernel::CgroupDir* group, Hierarchy hierarchy) const {
  const auto& dir = cgroup_ref_->cgroup.in(hierarchy);
  return group != nullptr && dir && is_within(dir->path(), group->path());
}

void StandaloneWorkload::situate(const std::map<Target, CgroupRef>& groups, const kernel::CgroupDir* outer_limit) {
  const auto is_in = [&](const Target& group, Hierarchy hierarchy) {
    return groups.contains(group) && lies_in(groups.at(group).cgroup.in(hierarchy).get(), hierarchy);
  };
  pod_.memory_scope = lies_in(outer_limit, Hierarchy::memory) ? MemoryScope::outer_limit : MemoryScope::machine;
  if (is_in(Target::root_group(), Hierarchy::memory)) pod_.memory_scope = MemoryScope::pool;
  pod_.in_batch_group = is_in(Target::best_effort_group(), Hierarchy::cpu);
  pod_.in_service_group = is_in(Target::burstable_group(), Hierarchy::memory);
}

void StandaloneWorkload::read_own_limits(const Executor& executor, Instant now) {
  if (pod_.is_batch() || now - limits_read_at_ < kBetweenLimitReads) return;
  limits_read_at_ = now;
  pod_.own.limits = {};
  if (const auto& dir = cgroup_ref_->cgroup.in(Hierarchy::memory)) pod_.own.limits.memory = memory_limit_of(*dir);
  const auto& dir = cgroup_ref_->cgroup.in(Hierarchy::cpu);
  if (!dir) return;
  // The file may hold a quota that we have raised.
  std::optional<kernel::RawValue> quota = executor.original_of(*dir, Knob::cpu_limit);
  if (!quota) quota = kernel::read_knob(*dir, Knob::cpu_limit).value_or(kernel::RawValue::unlimited());
  if (quota == kernel::RawValue::unlimited()) return;
  pod_.own.limits.cpu = Millicores{scale(quota->number, 1000, kernel::scale_of(*dir, Knob::cpu_limit).period_us)};
}

void StandaloneWorkload::sample_memory(Instant now) {
  const bool was_empty = std::exchange(empty_, !is_populated());
  const auto& dir = cgroup_ref_->cgroup.in(Hierarchy::memory);
  const std::optional<Bytes> before = usage_.memory;
  const auto use = read_memory(now);
  if (empty_ && !was_empty) release_ = MemoryRelease(now);
  if (use) release_.sample(use->used, now);
  if (use && !pod_.is_batch() && usage_.refaults > Bytes{}) pod_.limits.memory = own_limit_of(*dir);

  // An eviction lasts until the cgroup is empty. One that a policy names can then fill again, and owes nothing.
  const Duration since_kill = departure_ && departure_->killed ? now - departure_->kill_at : Duration{};
  const bool has_refilled =
      !empty_ && (was_empty || (is_named() && since_kill >= MemoryRelease::kStuckAfter && usage_.memory > before));
  if (has_refilled || since_kill > MemoryRelease::kForgetAfter) departure_.reset();
  pod_.ending = ending(now);
}

// A dying process can leave the list before its memory is freed, so an empty group counts as on its way out for as
// long as it shrinks. What is left then, such as files on tmpfs, no signal will free.
Ending StandaloneWorkload::ending(Instant now) const {
  if (empty_ || (departure_ && departure_->killed)) {
    if (release_.is_stuck(now)) return Ending::stuck;
    return departure_ ? Ending::killed : Ending::exiting;
  }
  return departure_ ? Ending::terminating : Ending::no;
}

// Without cgroup.kill, a process that forks fast can slip through. In a named cgroup, a late one may be a restart.
bool StandaloneWorkload::has_survived_its_kill(Instant now) const {
  if (empty_ || !departure_ || !departure_->killed || now <= departure_->kill_at) return false;
  return !is_named() || now - departure_->kill_at < MemoryRelease::kStuckAfter / 2;
}

bool StandaloneWorkload::has_finished() const {
  return empty_ && (usage_.memory < kAsGoodAsFreed || pod_.ending == Ending::stuck);
}

void StandaloneWorkload::begin_departure(Departure departure, Instant now) {
  departure_ = std::move(departure);
  release_ = MemoryRelease(now);
  pod_.ending = ending(now);
}

}  // namespace sublet::agent
