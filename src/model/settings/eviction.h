#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/pod.h"

namespace sublet {

enum class Severity {
  soft,    // Nothing is harmed yet, so victims go at the manager's pace.
  hard,    // All the victims go at once.
  urgent,  // The kernel is about to kill: no tolerance, grace or protection holds.
};

std::string_view to_string(Severity severity);

enum class GraceRule { at_most, exactly, pods_own };

enum class VictimOrder {
  least_work,         // The lowest priority, and then the set that just closes the gap.
  largest,            // Then the lowest priority.
  priority,           // The lowest, and then the largest.
  busiest,            // The lowest priority, and then the most use for its request.
  eviction_priority,  // The pod's own annotation, priority and sub-priority, and then the largest.
};

enum class Victims {
  batch,
  opted_in,  // Pods of any class that say so, up to a priority.
  shared,    // Batch, and services without CPUs of their own.
};

inline constexpr BasisPoints kLargestRatio = 100'000_pct;  // Of one amount to another, in a setting.

// What the manager does with any plugin's findings.
struct PluginRules {
  std::optional<bool> enabled;
  bool dry_run = false;
  Severity severity = Severity::hard;
  Duration tolerance{};  // How long a threshold must be met.
  Duration pause{};      // After each of its evictions.
  Duration grace_period = 1min;
  GraceRule grace_rule = GraceRule::at_most;
  VictimOrder order = VictimOrder::least_work;
  Victims victims = Victims::batch;
  std::int32_t highest_priority = 5999;  // Of a victim that has opted in. This is the top of Koordinator's batch band.

  bool operator==(const PluginRules&) const = default;
};

struct EvictionPolicy {
  std::int32_t per_minute = 6;    // For soft thresholds, as is the interval.
  Duration owner_interval = 30s;  // Between two pods of one controller.
  Duration condition_hold = 1min;
  bool reads_annotations = false;

  friend bool operator==(const EvictionPolicy&, const EvictionPolicy&) = default;
};

// How an amount of memory has been moving.
struct Trend {
  Instant first_seen;
  Instant seen_at;
  Bytes amount;
  Bytes floor;  // It falls with the amount at once, and rises after it slowly.
  Bytes older;  // The amount at the last two marks. All the trends under one limit are marked together.
  Bytes newer;
};

// Under one limit on memory.
struct Trends {
  std::map<std::string, Trend> of_batch;  // By pod uid.
  std::optional<Trend> of_others;
};

// What the manager remembers.
struct EvictionState {
  struct Release {
    Instant at;
    std::string plugin;
    std::string owner;
    bool paced = false;
  };

  std::optional<Instant> seen_at;
  std::map<std::pair<std::string, std::string>, Instant> met_since;  // By plugin and subject.
  std::map<std::string, Release> released;                           // By pod uid.
  std::map<std::string, Instant, std::less<>> pressed_at;            // By plugin.
  std::map<MemoryScope, Trends> trends;
};

}  // namespace sublet
