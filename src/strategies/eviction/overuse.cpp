#include "strategies/eviction/plugin.h"

namespace sublet::strategies {
namespace {

Finding overuse_by(const Pod& pod, std::string reason) {
  return {.subject = pod.uid, .reason = std::move(reason), .gap = 1, .holders = {{&pod, 1}}, .is_of_one_pod = true};
}

// A pod in which some container requests nothing has no request to be held to.
Bytes memory_request_of(const Pod& pod, bool counts_lent_requests) {
  const Bytes lent = counts_lent_requests ? pod.lent.requests.memory.value_or(Bytes{}) : Bytes{};
  if (lent == Bytes{} && !pod.all_request_memory) return {};
  return lent + pod.reserved.memory.value_or(Bytes{});
}

}  // namespace

// The kernel cannot put a limit on a pod that is already past it, so such a pod is evicted.
struct OverMemoryLimit : PluginRules {
  static constexpr bool kOutlivesPolicy = true;

  // `spec.memory` turns it on, and gives it its grace period.
  static void describe(const Schema<OverMemoryLimit>& spec) {
    describe_trigger(
        rules_in(spec.section("eviction.memoryLimit",
                              "Evicts a batch pod that uses more than 106% of its own memory limit, plus 16Mi. That "
                              "happens if the pod grew before sublet could write the limit.")));
  }

  static Findings find(const EvictionContext& context) {
    constexpr Bytes kCountingError = 16_MiB;  // The kernel's statistics lag by some pages for each CPU.
    Findings findings;
    for (const Pod& pod : context.snapshot.pods) {
      const std::optional<Bytes> limit = pod.lent.limits.memory;
      if (!pod.is_batch() || !limit || pod.usage.memory <= *limit + *limit / 16 + kCountingError) continue;
      findings.push_back(
          overuse_by(pod, fmt::format("it uses {} of memory, over its limit of {}", *pod.usage.memory, *limit)));
      findings.back().unrelieved = "it is over its memory limit, and cannot be evicted";
    }
    return findings;
  }
};

template PluginHooks plugin_hooks_of<OverMemoryLimit>();

struct RssOveruse : PluginRules {
  BasisPoints above = 105_pct;  // Of the request.
  bool counts_lent_requests = true;

  RssOveruse() : PluginRules{.enabled = false, .severity = Severity::soft, .tolerance = 1min} {}
  bool operator==(const RssOveruse&) const = default;

  static void describe(const Schema<RssOveruse>& spec) {
    const auto plugin = plugin_section(spec, "rssOveruse",
                                       "Evicts a pod that uses more memory than it requests, not counting page cache.");
    plugin.field("above", &RssOveruse::above, percent(1, kLargestPercent), "Use, as a share of the request");
    plugin.field("request", &RssOveruse::counts_lent_requests, words<bool>({{"any", true}, {"ordinary", false}}),
                 "`ordinary` skips pods that request only batch memory.");
  }

  [[nodiscard]] Findings find(const EvictionContext& context) const {
    Findings findings;
    for (const Pod& pod : context.snapshot.pods) {
      const Bytes request = memory_request_of(pod, counts_lent_requests);
      const BasisPoints tolerated =
          context.policy.eviction.reads_annotations ? pod.hints.tolerated_overuse.value_or(above) : above;
      if (request == Bytes{} || pod.usage.memory <= share_of(request, tolerated)) continue;
      findings.push_back(overuse_by(pod, fmt::format("it uses {} of memory, over {} of its request of {}",
                                                     *pod.usage.memory, tolerated, request)));
    }
    return findings;
  }
};

template PluginHooks plugin_hooks_of<RssOveruse>();

}  // namespace sublet::strategies
