#include "agent/reclaimer.h"

#include "kernel/cache.h"

namespace sublet::agent {

void Reclaimer::apply(const Plan& plan, const Locate& locate) {
  for (const Reclaim& reclaim : plan.reclaims) {
    const Site* site = locate(reclaim.target);
    const auto dir = site != nullptr ? site->cgroup.in(kernel::Hierarchy::memory) : nullptr;
    if (!dir || !busy_.insert(reclaim.target).second) continue;
    worker_.post([dir, amount = reclaim.amount] { return kernel::drop_cache(*dir, amount); },
                 [this, dir, reclaim](const Result<Bytes>& dropped) {
                   busy_.erase(reclaim.target);
                   if (dropped) {
                     failure_.reset();
                     clerk_.note({.action = "reclaim",
                                  .target = to_string(reclaim.target),
                                  .file = kernel::reclaim_file(dir->version()),
                                  .value = std::to_string(reclaim.amount.count),
                                  .reason = fmt::format("{}; dropped {} of cache", reclaim.reason, *dropped)});
                   } else if (!dir->is_gone()) {
                     failure_ = {
                         .reason = "batch's cache is left to the kernel's own reclaim: " + dropped.error().message,
                         .kind = Skip::Kind::replaced};
                   }
                 });
  }
}

}  // namespace sublet::agent
