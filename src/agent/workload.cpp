#include "agent/workload.h"

#include <algorithm>

namespace sublet::agent {
namespace {

constexpr Duration kStuckAfter = 1s;
constexpr Duration kForgetKillAfter = 30s;
constexpr Bytes kAsGoodAsFreed = 1_MiB;

}  // namespace

Workload::Workload(Pod pod, const Resources& resources, Site site) : pod_(std::move(pod)), site_(std::move(site)) {
  sample_cpu(Clock::now());
  if (pod_.is_batch()) {
    pod_.lent.limits = resources;
  } else {
    pod_.reserved = resources;
  }
}

void Workload::sample_cpu(Instant now) {
  const kernel::Waiting waiting = pod_.is_batch() ? kernel::Waiting::no : kernel::Waiting::yes;
  if (meter_.is_due(now)) meter_.record(kernel::read_counters(site_.cgroup, waiting), now, pod_.usage);
}

void Workload::sample_memory(Instant now) {
  const bool was_empty = std::exchange(empty_, !site_.cgroup.membership()->is_populated());
  const auto& dir = site_.cgroup.in(kernel::Hierarchy::memory);
  const auto use = dir ? kernel::read_memory_use(*dir) : fail("it has no memory cgroup");
  if ((empty_ && !was_empty) || (use && use->used < pod_.usage.memory)) progress_at_ = now;
  pod_.usage.memory = use ? std::optional(use->used) : std::nullopt;
  pod_.usage.cache = use ? std::optional(use->cache) : std::nullopt;

  // A cgroup that a policy names can fill again, and its new processes owe nothing.
  const bool lingers = departure_ && departure_->killed && now - departure_->kill_at > kForgetKillAfter;
  if (lingers || (departure_ && holds_only_newcomers())) departure_.reset();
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

bool Workload::holds_only_newcomers() const {
  const std::vector<pid_t> members = site_.cgroup.membership()->processes();
  return !members.empty() && std::ranges::none_of(members, [&](pid_t pid) {
    return std::ranges::binary_search(departure_->signalled, pid);
  });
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
