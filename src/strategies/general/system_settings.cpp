#include "strategies/qos.h"
#include "strategies/tuning/tuning.h"

namespace sublet::strategies {
namespace {

// The kernel checks no upper bound on free memory, and too much has it kill at once.
constexpr Bytes kLeastFree = 10_MiB;
constexpr Bytes kMostFree = 10_GiB;
constexpr BasisPoints kLargestFreeShare = 10_pct;
constexpr std::int64_t kLeastScaleFactor = 10;
constexpr std::int64_t kMostScaleFactor = 400;

}  // namespace

Plan plan_system_settings(const Snapshot& snapshot, const Policy& policy, StrategyState&) {
  const SystemPolicy& rules = policy.system;
  if (rules == SystemPolicy{}) return {};
  Plan plan;
  const auto set = [&](Knob knob, std::int64_t number, std::string_view what) {
    plan.writes.push_back(
        {Target::node(), knob, Number{number}, fmt::format("{}, by {}", what, source_of(knob, nullptr, policy))});
  };
  const auto skip = [&](Knob knob, std::string why) { plan.skips.push_back({Target::node(), knob, std::move(why)}); };

  if (rules.min_free > 0_pct) {
    const Bytes capacity = snapshot.node.memory.front().capacity;
    const std::int64_t kibibytes = share_of(capacity / 1024, rules.min_free).count;
    const Bytes free = 1_KiB * kibibytes;
    const std::string what = fmt::format("{} of the node's {}", rules.min_free, capacity);
    if (rules.min_free > kLargestFreeShare) {
      skip(Knob::min_free_kbytes, fmt::format("{} is over the most that is safe, {}", what, kLargestFreeShare));
    } else if (free < kLeastFree || free > kMostFree) {
      skip(Knob::min_free_kbytes, fmt::format("{} is {}, outside {} to {}", what, free, kLeastFree, kMostFree));
    } else {
      set(Knob::min_free_kbytes, kibibytes, what);
    }
  }
  if (const std::int64_t factor = rules.watermark_scale_factor;
      factor >= kLeastScaleFactor && factor <= kMostScaleFactor) {
    set(Knob::watermark_scale_factor, factor, fmt::format("watermarks {} of memory apart", BasisPoints{factor}));
  } else if (factor != 0) {
    skip(Knob::watermark_scale_factor,
         fmt::format("{} is outside {} to {}", factor, kLeastScaleFactor, kMostScaleFactor));
  }
  if (rules.memcg_reaper && snapshot.node.kernel.memcg_reaper) {
    set(Knob::memcg_reaper, *rules.memcg_reaper ? 1 : 0, "reaping of dead memory cgroups");
  } else if (rules.memcg_reaper) {
    skip(Knob::memcg_reaper, "only some vendors' kernels have the memcg reaper, and this one does not");
  }
  return plan;
}

}  // namespace sublet::strategies
