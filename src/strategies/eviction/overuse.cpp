#include "strategies/eviction/plugins.h"

namespace sublet::strategies {
namespace {

Finding overuse_by(const Pod& pod, std::string reason) {
  return {.subject = pod.uid, .reason = std::move(reason), .gap = 1, .holders = {{&pod, 1}}, .is_of_one_pod = true};
}

// A pod in which some container requests nothing has no request to be held to.
Bytes memory_request_of(const Pod& pod, const OveruseRules& rules) {
  const Bytes lent = rules.counts_lent_requests ? pod.lent.requests.memory.value_or(Bytes{}) : Bytes{};
  if (lent == Bytes{} && !pod.all_request_memory) return {};
  return lent + pod.reserved.memory.value_or(Bytes{});
}

}  // namespace

Findings find_memory_limit(const EvictionContext& context) {
  const auto& [snapshot, policy, earlier, outlook] = context;
  constexpr Bytes kCountingError = 16_MiB;  // The kernel's statistics lag by some pages for each CPU.
  Findings findings;
  for (const Pod& pod : snapshot.pods) {
    const std::optional<Bytes> limit = pod.lent.limits.memory;
    if (!pod.is_batch() || !limit || pod.usage.memory <= *limit + *limit / 16 + kCountingError) continue;
    findings.push_back(overuse_by(pod, fmt::format("it holds {}, over its limit of {}", *pod.usage.memory, *limit)));
    findings.back().unrelieved = "it is over its memory limit, and cannot be evicted";
  }
  return findings;
}

Findings find_rss_overuse(const EvictionContext& context) {
  const auto& [snapshot, policy, earlier, outlook] = context;
  const OveruseRules& rules = policy.eviction.rss_overuse;
  Findings findings;
  for (const Pod& pod : snapshot.pods) {
    const Bytes request = memory_request_of(pod, rules);
    const BasisPoints tolerated =
        policy.eviction.reads_annotations ? pod.hints.tolerated_overuse.value_or(rules.above) : rules.above;
    if (request == Bytes{} || pod.usage.memory <= share_of(request, tolerated)) continue;
    findings.push_back(overuse_by(
        pod, fmt::format("it holds {}, over {} of its request of {}", *pod.usage.memory, tolerated, request)));
  }
  return findings;
}

}  // namespace sublet::strategies
