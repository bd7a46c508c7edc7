#include "agent/workload.h"

#include <algorithm>

namespace sublet::agent {
namespace {

constexpr Duration kStuckAfter = 1s;
constexpr Duration kForgetKillAfter = 30s;
constexpr Bytes kAsGoodAsFreed = 1_MiB;

// Whoever owns a service's cgroup may have limited it, as with systemd's MemoryMax or MemoryHigh.
std::optional<Bytes> own_limit_of(const kernel::CgroupDir& dir) {
  kernel::Level least;
  for (const Knob knob : {Knob::memory_limit, Knob::memory_high}) {
    least = std::min(least, kernel::read_knob(dir, knob).value_or(kernel::Level{}));
  }
  return least == kernel::Level::unlimited() ? std::nullopt : std::optional(Bytes{least.number});
}

}  // namespace

Workload::Workload(Pod pod, const Resources& resources, Site site) : pod_(std::move(pod)), site_(std::move(site)) {
  sample_rates(Clock::now(), false);
  if (pod_.is_batch()) {
    pod_.lent.limits = resources;
  } else {
    pod_.reserved = pod_.own.requests = resources;
  }
  // Those of the past are not ours to report.
  if (const auto& dir = site_.cgroup.in(kernel::Hierarchy::memory)) {
    oom_kills_ = kernel::read_oom_kills(*dir).value_or(kernel::OomCounts{}).processes;
  }
  pod_.address = "127.0.0.1";
  pod_.shares_memory_limit = true;  // It has no containers.
}

void Workload::sample_rates(Instant now, bool with_disks) {
  if (!meter_.is_due(now)) return;
  const kernel::Waiting waiting = pod_.is_batch() ? kernel::Waiting::no : kernel::Waiting::yes;
  meter_.record(kernel::read_counters(site_.cgroup, waiting), now, pod_.usage);
  meter_.record_disks(site_.cgroup, with_disks && (pod_.is_batch() || pod_.usage.io_stall != 0_pct), pod_.usage);
}

void Workload::sample_memory(Instant now) {
  const bool was_empty = std::exchange(empty_, !site_.cgroup.membership()->is_populated());
  const auto& dir = site_.cgroup.in(kernel::Hierarchy::memory);
  const std::optional<Bytes> before = pod_.usage.memory;
  const auto use = meter_.record_memory(dir.get(), now, pod_.usage);
  if ((empty_ && !was_empty) || (use && use->used < before)) progress_at_ = now;
  if (use && !pod_.is_batch() && pod_.usage.refaults > Bytes{}) pod_.limits.memory = own_limit_of(*dir);

  // An eviction lasts until the cgroup is empty. One that a policy names can then fill again, and owes nothing.
  const Duration since_kill = departure_ && departure_->killed ? now - departure_->kill_at : Duration{};
  const bool has_refilled =
      !empty_ && (was_empty || (is_named() && since_kill >= kStuckAfter && pod_.usage.memory > before));
  if (has_refilled || since_kill > kForgetKillAfter) departure_.reset();
  pod_.ending = ending(now);
}

// A dying process can leave the list before its memory is freed, so an empty group counts as on its way out for as
// long as it shrinks. What is left then, such as files on tmpfs, no signal will free.
Ending Workload::ending(Instant now) const {
  if (empty_ || (departure_ && departure_->killed)) {
    if (now - progress_at_ >= kStuckAfter) return Ending::stuck;
    return departure_ ? Ending::killed : Ending::exiting;
  }
  return departure_ ? Ending::terminating : Ending::no;
}

// Without cgroup.kill, a process that forks fast can slip through. In a named cgroup, a late one may be a restart.
bool Workload::has_survived_its_kill(Instant now) const {
  if (empty_ || !departure_ || !departure_->killed || now <= departure_->kill_at) return false;
  return !is_named() || now - departure_->kill_at < kStuckAfter / 2;
}

bool Workload::has_finished() const {
  return empty_ && (pod_.usage.memory < kAsGoodAsFreed || pod_.ending == Ending::stuck);
}

void Workload::begin_departure(Departure departure, Instant now) {
  departure_ = std::move(departure);
  progress_at_ = now;
  pod_.ending = ending(now);
}

}  // namespace sublet::agent
