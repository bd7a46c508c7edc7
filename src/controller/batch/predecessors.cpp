#include "controller/batch/predecessors.h"

#include <algorithm>

namespace sublet::controller {
namespace {

constexpr Duration kLongestBackoff = 15min;  // A Job's is 10 min at the most.
constexpr Duration kClaimHolds = 5s;

}  // namespace

void Predecessors::take(const BatchPod& pod, Instant now) {
  const std::string lineage = pod.owner.lineage(pod.name.space);
  if (!pod.replaces.empty() && successors_.insert(pod.uid).second) {
    // Two replicas can give out the same one at once. The second pod then stands for another.
    const auto [first, last] = entries_.equal_range(lineage);
    const auto named =
        std::find_if(first, last, [&](const auto& each) { return each.second.pod.name == pod.replaces; });
    if (first != last) entries_.erase(named != last ? named : first);
  }
  const bool is_replaced = pod.replace_with != RunsOn::either;
  // What never ends would finish up on ordinary resources for good.
  const bool counts = pod.is_evicted && pod.is_onboarded && !pod.owner.runs_for_ever();
  if ((!is_replaced && !counts) || pod.owner.kind.empty() || !ended_.insert(pod.uid).second) return;
  entries_.insert({lineage,
                   {{pod.name.name, pod.evictions + (is_replaced ? 0 : 1), pod.replace_with,
                     pod.returns + (pod.replace_with == RunsOn::batch ? 1 : 0)},
                    now + kLongestBackoff}});
}

void Predecessors::drop(const std::string& uid) {
  ended_.erase(uid);
  successors_.erase(uid);
}

void Predecessors::keep_pods(const std::function<bool(const std::string&)>& is_there) {
  std::erase_if(ended_, std::not_fn(is_there));
  std::erase_if(successors_, std::not_fn(is_there));
}

void Predecessors::tend(Instant now) {
  std::erase_if(entries_, [&](const auto& each) { return each.second.until <= now; });
}

std::optional<Predecessor> Predecessors::find(const std::string& lineage, Instant now) const {
  const auto [first, last] = entries_.equal_range(lineage);
  const auto found = std::find_if(first, last, [&](const auto& each) { return each.second.claimed_until <= now; });
  return found != last ? std::optional(found->second.pod) : std::nullopt;
}

void Predecessors::claim(const std::string& lineage, const std::string& name, Instant now) {
  for (auto [each, last] = entries_.equal_range(lineage); each != last; ++each) {
    if (each->second.pod.name == name) each->second.claimed_until = now + kClaimHolds;
  }
}

}  // namespace sublet::controller
