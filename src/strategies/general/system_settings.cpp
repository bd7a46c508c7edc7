#include "strategies/strategy.h"

namespace sublet::strategies {
namespace {

// The kernel checks no upper bound on free memory, and too much has it kill at once.
constexpr Bytes kLeastFree = 10_MiB;
constexpr Bytes kMostFree = 10_GiB;
constexpr BasisPoints kLargestFreeShare = 10_pct;
constexpr std::int64_t kLeastScaleFactor = 10;
constexpr std::int64_t kMostScaleFactor = 400;

}  // namespace

// Settings of the whole kernel. Zero, or nothing, leaves one unchanged.
struct SystemSettings {
  BasisPoints min_free;  // Of capacity.
  std::int64_t watermark_scale_factor = 0;
  std::optional<bool> memcg_reaper;

  static void describe(const Schema<SystemSettings>& spec) {
    const auto system =
        spec.section("system",
                     "Settings of the whole kernel. Each is put back when it leaves the policy. Raising minFree or "
                     "watermarkScaleFactor lowers the memory that is available, and so what is lendable.");
    system.field("minFree", &SystemSettings::min_free, percent(),
                 "Sets `vm.min_free_kbytes`, as a share of memory. A node ignores a share above 10%, or one that comes "
                 "to under 10Mi or over 10Gi. The default, {default}, leaves it unchanged.");
    system.field("watermarkScaleFactor", &SystemSettings::watermark_scale_factor, integer(0, 10'000),
                 "Sets `vm.watermark_scale_factor`. A node ignores a value outside 10 to 400. The default, {default}, "
                 "leaves it unchanged.");
    system.field("memcgReaper", &SystemSettings::memcg_reaper,
                 words<std::optional<bool>>({{"unchanged", std::nullopt}, {"enabled", true}, {"disabled", false}}),
                 "The background reaper of dead memory cgroups, where the kernel has one.");
  }

  bool operator==(const SystemSettings&) const = default;

  [[nodiscard]] Plan propose(const Round& round) const {
    Plan plan;
    const auto set = [&](Knob knob, std::int64_t number, std::string_view what) {
      plan.writes.push_back(
          {Target::node(), knob, Number{number}, fmt::format("{}, by {}", what, round.policy.source_of("system"))});
    };
    const auto skip = [&](Knob knob, std::string why) { plan.skips.push_back({Target::node(), knob, std::move(why)}); };

    if (min_free > 0_pct) {
      const Bytes capacity = round.snapshot.node.memory.front().capacity;
      const std::int64_t kibibytes = share_of(capacity / 1024, min_free).count;
      const Bytes free = 1_KiB * kibibytes;
      const std::string what = fmt::format("{} of the node's {}", min_free, capacity);
      if (min_free > kLargestFreeShare) {
        skip(Knob::min_free_kbytes, fmt::format("{} is over the most that is safe, {}", what, kLargestFreeShare));
      } else if (free < kLeastFree || free > kMostFree) {
        skip(Knob::min_free_kbytes, fmt::format("{} is {}, outside {} to {}", what, free, kLeastFree, kMostFree));
      } else {
        set(Knob::min_free_kbytes, kibibytes, what);
      }
    }
    if (const std::int64_t factor = watermark_scale_factor; factor >= kLeastScaleFactor && factor <= kMostScaleFactor) {
      set(Knob::watermark_scale_factor, factor, fmt::format("watermarks {} of memory apart", BasisPoints{factor}));
    } else if (factor != 0) {
      skip(Knob::watermark_scale_factor,
           fmt::format("{} is outside {} to {}", factor, kLeastScaleFactor, kMostScaleFactor));
    }
    if (memcg_reaper && round.snapshot.node.kernel.memcg_reaper) {
      set(Knob::memcg_reaper, *memcg_reaper ? 1 : 0, "reaping of dead memory cgroups");
    } else if (memcg_reaper) {
      skip(Knob::memcg_reaper, "only some vendors' kernels have the memcg reaper, and this one does not");
    }
    return plan;
  }
};

template StrategyHooks hooks_of<SystemSettings>();

}  // namespace sublet::strategies
