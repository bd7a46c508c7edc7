#include <ranges>

#include "policy/foreign/koordinator_strategies.h"
#include "policy/foreign/policy_writer.h"

namespace sublet {
namespace {

using Int32 = std::numeric_limits<std::int32_t>;

constexpr Duration kMemoryPause = 4s;
constexpr Duration kCpuPause = 20s;
constexpr std::int64_t kMostRequestPercent = 100'000;

// Gives each setting from the strongest layer that has it, and checks it in all of them.
class Strategy {
 public:
  explicit Strategy(std::span<const Settings> layers) : layers_(layers) {}

  template <class Read>
  auto get(Read read) const {
    decltype(read(layers_.front())) value;
    for (const Settings& layer : layers_) {
      if (const auto given = read(layer)) value = given;
    }
    return value;
  }

  [[nodiscard]] std::optional<std::int64_t> integer(std::string_view key, std::int64_t least, std::int64_t most) const {
    return get([&](const Settings& layer) { return layer.integer(key, least, most); });
  }

  [[nodiscard]] std::optional<BasisPoints> percent(std::string_view key, std::int64_t most = 100) const {
    const auto number = integer(key, 0, most);
    return number ? std::optional(1_pct * *number) : std::nullopt;
  }

  // Whether the setting is the second of its two words. Koordinator's own objects leave it empty for the first.
  [[nodiscard]] bool is_second(std::string_view key, std::string_view first, std::string_view second) const {
    return get([&](const Settings& layer) {
             return layer[key].text() == "" ? std::nullopt : layer[key].one_of({first, second});
           }) == 1U;
  }

  void decline(std::initializer_list<std::string_view> keys, std::string_view why) const {
    for (const Settings& layer : layers_) layer.decline(keys, why);
  }

  // The figures at which an evictor starts and stops.
  void check_order(std::string_view lower_key, std::optional<BasisPoints> lower, std::string_view upper_key,
                   std::optional<BasisPoints> upper) const {
    if (!lower || !upper || *lower < *upper) return;
    for (const Settings& layer : layers_ | std::views::reverse) {
      if (const Field field = layer[lower_key] ? layer[lower_key] : layer[upper_key]) {
        field.fault(
            fmt::format("{} ({}) is not below {} ({}); change one of them", lower_key, *lower, upper_key, *upper));
        return;
      }
    }
  }

 private:
  std::span<const Settings> layers_;
};

Tree evictor(const Tree& own, Duration tolerance, Duration pause) {
  return laid_over(laid_over(Tree::map({{"enabled", true}}), own), Tree::map({{"severity", "hard"},
                                                                              {"tolerance", written(tolerance)},
                                                                              {"pause", written(pause)},
                                                                              {"graceRule", "podsOwn"}}));
}

Tree opted_in(std::int64_t highest_priority) {
  return Tree::map({{"victims", "optedIn"}, {"highestPriority", highest_priority}, {"order", "evictionPriority"}});
}

std::optional<Tree> usage_span(const Strategy& strategy, std::string_view at_key, std::string_view until_key,
                               std::optional<BasisPoints> usual) {
  const auto given = strategy.percent(at_key);
  const auto at = given ? given : usual;
  const auto until = strategy.percent(until_key);
  strategy.check_order(until_key, until, at_key, at);
  if (!at) {
    strategy.decline({until_key}, fmt::format("it needs {}", at_key));
    return std::nullopt;
  }
  return Tree::map(
      {{"at", written(*at)}, {"until", written(until.value_or(at_least_zero(*at - 2_pct)))}, {"wholePercents", true}});
}

std::optional<Tree> request_span(const Strategy& strategy, std::string_view above_key, std::string_view until_key,
                                 bool has_victims) {
  const auto above = strategy.percent(above_key, kMostRequestPercent);
  const auto until = strategy.percent(until_key, kMostRequestPercent);
  strategy.check_order(until_key, until, above_key, above);
  if (above && until && has_victims) {
    return Tree::map({{"enabled", true}, {"above", written(*above)}, {"until", written(*until)}});
  }
  strategy.decline({above_key, until_key},
                   "Koordinator needs a threshold, a lower percent and allocatableEvictPriorityThreshold");
  return std::nullopt;
}

// MemoryAllocatableEvict and CPUAllocatableEvict.
Tree allocatable_evictor(const Strategy& strategy) {
  constexpr std::int64_t kHighestMidPriority = 7999;
  const auto highest = strategy.integer("allocatableEvictPriorityThreshold", Int32::min(), kHighestMidPriority);
  const auto cpu = request_span(strategy, "cpuAllocatableEvictThresholdPercent", "cpuAllocatableEvictLowerPercent",
                                highest.has_value());
  const auto memory = request_span(strategy, "memoryAllocatableEvictThresholdPercent",
                                   "memoryAllocatableEvictLowerPercent", highest.has_value());
  if (!highest || (!cpu && !memory)) {
    strategy.decline({"allocatableEvictPriorityThreshold"}, "no allocatable evictor has both its percents");
    return off();
  }
  const Tree limits = Tree::map({{"cpu", cpu.value_or(off())}, {"memory", memory.value_or(off())}});
  return evictor(laid_over(limits, opted_in(*highest)), 0s, memory ? kMemoryPause : kCpuPause);
}

// BECPUEvict.
Tree satisfaction_evictor(const Strategy& strategy, Duration window) {
  constexpr std::string_view kLower = "cpuEvictBESatisfactionLowerPercent";
  constexpr std::string_view kUpper = "cpuEvictBESatisfactionUpperPercent";
  const auto lower = strategy.percent(kLower);
  const auto upper = strategy.percent(kUpper);
  const auto busy = strategy.percent("cpuEvictBEUsageThresholdPercent");
  const bool by_allocatable = strategy.is_second("cpuEvictPolicy", "evictByRealLimit", "evictByAllocatable");
  if (!lower || !upper || *lower < 1_pct || *lower > 60_pct || *upper < *lower || *upper > 99_pct) {
    strategy.decline({kLower, kUpper}, "Koordinator needs a lower percent from 1 to 60, and an upper from that to 99");
    return off();
  }
  return evictor(Tree::map({{"at", written(*lower)},
                            {"until", written(*upper)},
                            {"busy", written(busy.value_or(90_pct))},
                            {"supply", by_allocatable ? "lendable" : "available"},
                            {"evict", "shortfall"},
                            {"order", "busiest"}}),
                 window, kCpuPause);
}

Tree evictors(const Strategy& strategy) {
  const Duration window =
      1s * strategy.get([](const Settings& layer) { return layer.capped("cpuEvictTimeWindowSeconds", 0, 24h / 1s); })
               .value_or(1);
  const auto highest = strategy.integer("evictEnabledPriorityThreshold", Int32::min(), Int32::max());
  const Tree memory =
      usage_span(strategy, "memoryEvictThresholdPercent", "memoryEvictLowerPercent", 70_pct).value_or(Tree());
  const auto cpu = usage_span(strategy, "cpuEvictThresholdPercent", "cpuEvictLowerPercent", std::nullopt);
  if (cpu && !highest) {
    strategy.decline({"cpuEvictThresholdPercent", "cpuEvictLowerPercent"}, "it needs evictEnabledPriorityThreshold");
  }
  return Tree::map({
      {"batchMemoryUsage", evictor(laid_over(memory, Tree::map({{"order", "priority"}})), 0s, kMemoryPause)},
      {"reclaimedResources", allocatable_evictor(strategy)},
      {"memoryUsage", highest ? evictor(laid_over(memory, opted_in(*highest)), 0s, kMemoryPause) : off()},
      {"cpuStarvation", satisfaction_evictor(strategy, window)},
      {"cpuUsage", highest && cpu ? evictor(laid_over(*cpu, opted_in(*highest)), window, kCpuPause) : off()},
  });
}

}  // namespace

Tree threshold_spec(std::span<const Settings> layers) {
  const Strategy strategy(layers);
  Tree suppress = Tree::map({
      {"by", strategy.is_second("cpuSuppressPolicy", "cpuset", "cfsQuota") ? "quota" : "cpuset"},
      {"threshold", written(strategy.percent("cpuSuppressThresholdPercent").value_or(65_pct))},
      {"minimum", written(strategy.percent("cpuSuppressMinPercent").value_or(0_pct))},
  });
  Tree eviction = evictors(strategy);
  if (strategy.get([](const Settings& layer) { return layer["enable"].boolean(); }) != true) {
    suppress = Tree::map({{"by", "none"}});
    for (Tree& plugin : eviction.children) plugin.children = off().children;
  }
  return Tree::map({{"cpu", Tree::map({{"suppress", suppress}})}, {"eviction", eviction}});
}

}  // namespace sublet
