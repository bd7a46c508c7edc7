#include "state/reclaimer.h"

#include "kernel/cgroup/cache.h"

namespace sublet::agent {

// A service that streams files is reclaimed from at every sample, which would drown the audit trail.
bool Reclaimer::is_worth_noting(const Target& target) {
  if (!in_background_) return true;
  const Instant now = Clock::now();
  std::erase_if(noted_at_, [&](const auto& each) { return now - each.second >= 10min; });
  return noted_at_.emplace(target, now).second;
}

void Reclaimer::apply(const Plan& plan, const Locate& locate) {
  for (const Reclaim& reclaim : plan.reclaims) {
    if (reclaim.in_background != in_background_) continue;
    const CgroupRef* cgroup_ref = locate(reclaim.target);
    const auto dir = cgroup_ref != nullptr ? cgroup_ref->cgroup.in(kernel::Hierarchy::memory) : nullptr;
    if (!dir || !busy_.insert(reclaim.target).second) continue;
    worker_.post([dir, amount = reclaim.amount] { return kernel::drop_cache(*dir, amount); },
                 [this, dir, reclaim](const Result<Bytes>& dropped) {
                   busy_.erase(reclaim.target);
                   if (dropped) {
                     failure_.reset();
                     if (!is_worth_noting(reclaim.target)) return;
                     state_worker_.note({.action = "reclaim",
                                         .target = to_string(reclaim.target),
                                         .file = kernel::reclaim_file(dir->version()),
                                         .value = std::to_string(reclaim.amount.count),
                                         .reason = fmt::format("{}; dropped {} of cache", reclaim.reason, *dropped)});
                   } else if (!dir->is_gone()) {
                     failure_ = {.reason = "cache is left to the kernel's own reclaim: " + dropped.error().message,
                                 .kind = Skip::Kind::replaced};
                   }
                 });
  }
}

}  // namespace sublet::agent
