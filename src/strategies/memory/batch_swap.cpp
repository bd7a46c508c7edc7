#include "strategies/strategy.h"

namespace sublet::strategies {

// Batch that swaps keeps the disk busy, and fills the swap that services may need.
struct BatchSwap {
  static constexpr bool kOutlivesPolicy = true;

  std::optional<Bytes> limit;

  bool operator==(const BatchSwap&) const = default;

  static void describe(const Schema<BatchSwap>& spec) {
    spec.field("memory.batchSwap", &BatchSwap::limit, memory_amount(), Scope::node,
               "The most swap that each batch pod may use. It needs cgroup v2. By default it is left as it is.");
  }

  [[nodiscard]] Plan propose(const Round& round) const {
    if (!limit) return {};
    // Cgroup v1 limits memory and swap only together.
    if (const KernelFeatures& kernel = round.snapshot.node.kernel; !kernel.memory_high || !kernel.swap_limit) {
      return {.skips = {{Target::node(), Knob::swap_limit, "it needs cgroup v2, with swap accounted"}}};
    }
    Plan plan;
    for (const Pod* pod : round.snapshot.batch_pods()) {
      plan.writes.push_back({Target::of(*pod), Knob::swap_limit, *limit, fmt::format("batch may swap {}", *limit)});
    }
    return plan;
  }
};

template StrategyHooks hooks_of<BatchSwap>();

}  // namespace sublet::strategies
